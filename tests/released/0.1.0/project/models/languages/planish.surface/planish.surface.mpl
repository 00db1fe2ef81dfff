<?xml version="1.0" encoding="UTF-8"?>
<language namespace="planish.surface" uuid="7d1c9e64-3a5b-4f08-b6e2-91c4a8d05f37" languageVersion="0" moduleVersion="0">
  <models>
    <modelRoot contentPath="${module}" type="default">
      <sourceRoot location="models" />
    </modelRoot>
  </models>
  <facets>
    <facet type="java" compile="mps" classes="mps" ext="yes">
      <classes generated="true" path="${module}/classes_gen" />
    </facet>
  </facets>
  <accessoryModels />
  <languageVersions>
    <language slang="l:ceab5195-25ea-4f22-9b92-103b95ca8c0c:jetbrains.mps.lang.core" version="2" />
    <language slang="l:c72da2b9-7cce-4447-8389-f407dc1158b7:jetbrains.mps.lang.structure" version="9" />
  </languageVersions>
  <dependencyVersions>
    <module reference="ceab5195-25ea-4f22-9b92-103b95ca8c0c(jetbrains.mps.lang.core)" version="0" />
    <module reference="7d1c9e64-3a5b-4f08-b6e2-91c4a8d05f37(planish.surface)" version="0" />
  </dependencyVersions>
  <extendedLanguages />
</language>

