<?xml version="1.0" encoding="UTF-8"?>
<project version="4">
  <component name="MPSProject">
    <projectModules>
      <modulePath path="$PROJECT_DIR$/languages/planish.surface/planish.surface.mpl" folder="" />
      <modulePath path="$PROJECT_DIR$/solutions/project/project.msd" folder="" />
    </projectModules>
  </component>
</project>