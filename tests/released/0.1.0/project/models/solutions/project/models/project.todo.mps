<?xml version="1.0" encoding="UTF-8"?>
<model ref="r:42b55f61-a17b-5773-b5c4-c1fc39e078a2(project.todo)">
  <persistence version="9" />
  <languages>
    <use id="7d1c9e64-3a5b-4f08-b6e2-91c4a8d05f37" name="planish.surface" version="0" />
  </languages>
  <imports />
  <registry>
    <language id="7d1c9e64-3a5b-4f08-b6e2-91c4a8d05f37" name="planish.surface">
      <concept id="6417302958841730060" name="planish.surface.structure.EnumType" flags="ng" index="ORsc6">
        <child id="6417302958841730061" name="cases" index="ORsc7" />
      </concept>
      <concept id="6417302958841730049" name="planish.surface.structure.OptionType" flags="ng" index="ORscb">
        <child id="6417302958841730050" name="item" index="ORsc8" />
      </concept>
      <concept id="6417302958841730074" name="planish.surface.structure.BoolType" flags="ng" index="ORscg" />
      <concept id="6417302958841730075" name="planish.surface.structure.StringType" flags="ng" index="ORsch" />
      <concept id="6417302958841730079" name="planish.surface.structure.U32Type" flags="ng" index="ORscl" />
      <concept id="6417302958841730064" name="planish.surface.structure.Case" flags="ng" index="ORscq" />
      <concept id="6417302958841730010" name="planish.surface.structure.IMember" flags="ngI" index="ORsjg">
        <property id="6417302958841730012" name="empty" index="ORsjm" />
      </concept>
      <concept id="6417302958841730013" name="planish.surface.structure.Section" flags="ng" index="ORsjn">
        <property id="6417302958841730015" name="collection" index="ORsjl" />
        <child id="6417302958841730018" name="intents" index="ORsjC" />
        <child id="6417302958841730016" name="fields" index="ORsjE" />
      </concept>
      <concept id="6417302958841730001" name="planish.surface.structure.Surface" flags="ng" index="ORsjr">
        <property id="6417302958841730003" name="title" index="ORsjp" />
        <property id="6417302958841730004" name="meaning" index="ORsju" />
        <child id="6417302958841730005" name="sections" index="ORsjv" />
      </concept>
      <concept id="6417302958841730006" name="planish.surface.structure.IDescribed" flags="ngI" index="ORsjs">
        <property id="6417302958841730008" name="label" index="ORsji" />
      </concept>
      <concept id="6417302958841730028" name="planish.surface.structure.Intent" flags="ng" index="ORsjA">
        <property id="6417302958841730030" name="call" index="ORsj$" />
        <child id="6417302958841730032" name="context" index="ORsjU" />
      </concept>
      <concept id="6417302958841730019" name="planish.surface.structure.Field" flags="ng" index="ORsjD">
        <property id="6417302958841730021" name="role" index="ORsjJ" />
        <child id="6417302958841730022" name="type" index="ORsjG" />
      </concept>
      <concept id="6417302958841730040" name="planish.surface.structure.ConstantParameter" flags="ng" index="ORsjM">
        <property id="6417302958841730041" name="value" index="ORsjN" />
        <child id="6417302958841730042" name="type" index="ORsjK" />
      </concept>
      <concept id="6417302958841730035" name="planish.surface.structure.BoundParameter" flags="ng" index="ORsjT">
        <reference id="6417302958841730036" name="field" index="ORsjY" />
      </concept>
      <concept id="6417302958841730037" name="planish.surface.structure.InputParameter" flags="ng" index="ORsjZ">
        <child id="6417302958841730039" name="type" index="ORsjX" />
      </concept>
    </language>
    <language id="ceab5195-25ea-4f22-9b92-103b95ca8c0c" name="jetbrains.mps.lang.core">
      <concept id="1169194658468" name="jetbrains.mps.lang.core.structure.INamedConcept" flags="ngI" index="TrEIO">
        <property id="1169194664001" name="name" index="TrG5h" />
      </concept>
    </language>
  </registry>
  <node concept="ORsjr" id="2tNsdGgI5$U">
    <property role="TrG5h" value="todo.main" />
    <property role="ORsjp" value="To do" />
    <property role="ORsju" value="A short list of things to get done" />
    <node concept="ORsjn" id="1$9IRTI7XhU" role="ORsjv">
      <property role="TrG5h" value="items" />
      <property role="ORsji" value="Items" />
      <property role="ORsjl" value="true" />
      <property role="ORsjm" value="Nothing to do" />
      <node concept="ORsjD" id="4pHYhPVbO9V" role="ORsjE">
        <property role="TrG5h" value="id" />
        <property role="ORsjJ" value="5$ePKDHOLfF/hidden" />
        <node concept="ORscl" id="4NoNXb6xr6" role="ORsjG" />
      </node>
      <node concept="ORsjD" id="59SCL7Seri4" role="ORsjE">
        <property role="TrG5h" value="text" />
        <property role="ORsjJ" value="5$ePKDHOLfD/title" />
        <node concept="ORsch" id="2YFrZZbf4sq" role="ORsjG" />
      </node>
      <node concept="ORsjD" id="2c2g3KLgXSH" role="ORsjE">
        <property role="TrG5h" value="state" />
        <property role="ORsjJ" value="5$ePKDHOLfE/status" />
        <node concept="ORsc6" id="6h8kj2l_emk" role="ORsjG">
          <node concept="ORscq" id="24BGgwpw0Ta" role="ORsc7">
            <property role="TrG5h" value="open" />
          </node>
          <node concept="ORscq" id="4DC$EVRpSFW" role="ORsc7">
            <property role="TrG5h" value="done" />
          </node>
        </node>
      </node>
      <node concept="ORsjD" id="3tCdPpyO2vR" role="ORsjE">
        <property role="TrG5h" value="due" />
        <property role="ORsji" value="Due" />
        <property role="ORsjm" value="any time" />
        <node concept="ORscb" id="5fu84ES0aPG" role="ORsjG">
          <node concept="ORsch" id="5LJzanNMdr$" role="ORsc8" />
        </node>
      </node>
      <node concept="ORsjA" id="6JaV9Qa6TIm" role="ORsjC">
        <property role="TrG5h" value="finish" />
        <property role="ORsji" value="Done" />
        <property role="ORsj$" value="example:todo/items@0.1.0#set-done" />
        <node concept="ORsjT" id="20VRl_Ud2DB" role="ORsjU">
          <property role="TrG5h" value="id" />
          <ref role="ORsjY" node="4pHYhPVbO9V" resolve="id" />
        </node>
        <node concept="ORsjM" id="tnEa8Z2n_t" role="ORsjU">
          <property role="TrG5h" value="done" />
          <property role="ORsjN" value="true" />
          <node concept="ORscg" id="7vxIAlB4gJ1" role="ORsjK" />
        </node>
      </node>
    </node>
    <node concept="ORsjn" id="5zytMRh5aT5" role="ORsjv">
      <property role="TrG5h" value="new" />
      <property role="ORsji" value="New item" />
      <node concept="ORsjA" id="3272VKDFQj4" role="ORsjC">
        <property role="TrG5h" value="add" />
        <property role="ORsji" value="Add" />
        <property role="ORsj$" value="example:todo/items@0.1.0#add" />
        <node concept="ORsjZ" id="5eo4FesGX_K" role="ORsjU">
          <property role="TrG5h" value="text" />
          <property role="ORsji" value="What needs doing?" />
          <node concept="ORsch" id="huSYmucEyZ" role="ORsjX" />
        </node>
      </node>
    </node>
  </node>
</model>

