<?xml version="1.0" encoding="UTF-8"?>
<solution name="project" uuid="fe6173be-3174-5aaa-aa2b-5181957ea8a5" moduleVersion="0">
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
    <module reference="fe6173be-3174-5aaa-aa2b-5181957ea8a5(project)" version="0" />
  </dependencyVersions>
</solution>

