<?xml version="1.0" encoding="UTF-8"?>
<project version="4">
  <component name="MigrationProperties">
    <entry key="jetbrains.mps.ide.mpsmigration.v_2024_3.LangResourceImport4Migration" value="executed" />
    <entry key="jetbrains.mps.ide.mpsmigration.v_2026_1.UpdateConceptMethodCall" value="executed" />
    <entry key="project.baseline.version" value="241" />
  </component>
</project>