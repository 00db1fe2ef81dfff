<?xml version="1.0" encoding="UTF-8"?>
<solution name="planish.examples" uuid="1a98b131-4942-585e-9ee1-918c4ff7b6bf" moduleVersion="0">
  <models>
    <modelRoot contentPath="${module}" type="default">
      <sourceRoot location="models" />
    </modelRoot>
  </models>
  <facets>
    <facet type="java" compile="mps" classes="mps" ext="no">
      <classes generated="true" path="${module}/classes_gen" />
    </facet>
  </facets>
  <languageVersions>
    <language slang="l:ceab5195-25ea-4f22-9b92-103b95ca8c0c:jetbrains.mps.lang.core" version="2" />
    <language slang="l:7d1c9e64-3a5b-4f08-b6e2-91c4a8d05f37:planish.surface" version="0" />
  </languageVersions>
  <dependencyVersions>
    <module reference="1a98b131-4942-585e-9ee1-918c4ff7b6bf(planish.examples)" version="0" />
  </dependencyVersions>
</solution>

