<?xml version="1.0" encoding="UTF-8"?>
<model ref="r:8c921a71-8e95-58ee-9a99-65376c9a48b8(planish.examples.welcome)">
  <persistence version="9" />
  <attribute name="doNotGenerate" value="true" />
  <languages>
    <use id="7d1c9e64-3a5b-4f08-b6e2-91c4a8d05f37" name="planish.surface" version="0" />
  </languages>
  <imports />
  <registry>
    <language id="7d1c9e64-3a5b-4f08-b6e2-91c4a8d05f37" name="planish.surface">
      <concept id="6417302958841730051" name="planish.surface.structure.ListType" flags="ng" index="ORsc9">
        <child id="6417302958841730052" name="item" index="ORsce" />
      </concept>
      <concept id="6417302958841730049" name="planish.surface.structure.OptionType" flags="ng" index="ORscb">
        <child id="6417302958841730050" name="item" index="ORsc8" />
      </concept>
      <concept id="6417302958841730074" name="planish.surface.structure.BoolType" flags="ng" index="ORscg" />
      <concept id="6417302958841730075" name="planish.surface.structure.StringType" flags="ng" index="ORsch" />
      <concept id="6417302958841730076" name="planish.surface.structure.CharType" flags="ng" index="ORscm" />
      <concept id="6417302958841730077" name="planish.surface.structure.U8Type" flags="ng" index="ORscn" />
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
        <property id="6417302958841730009" name="meaning" index="ORsjj" />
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
    </language>
    <language id="ceab5195-25ea-4f22-9b92-103b95ca8c0c" name="jetbrains.mps.lang.core">
      <concept id="1169194658468" name="jetbrains.mps.lang.core.structure.INamedConcept" flags="ngI" index="TrEIO">
        <property id="1169194664001" name="name" index="TrG5h" />
      </concept>
    </language>
  </registry>
  <node concept="ORsjr" id="4D80P$FROmF">
    <property role="TrG5h" value="welcome" />
    <property role="ORsjp" value="Welcome" />
    <property role="ORsju" value="The first screen that a new user sees" />
    <node concept="ORsjn" id="5L$FxbMMG6Y" role="ORsjv">
      <property role="TrG5h" value="greeting" />
      <node concept="ORsjD" id="7kK4IeepmjJ" role="ORsjE">
        <property role="TrG5h" value="headline" />
        <property role="ORsjJ" value="5$ePKDHOLfD/title" />
        <node concept="ORsch" id="34T6qKjg0gW" role="ORsjG" />
      </node>
      <node concept="ORsjD" id="780keZ3O0Bn" role="ORsjE">
        <property role="TrG5h" value="version" />
        <property role="ORsji" value="Version" />
        <node concept="ORsch" id="6pwNEY9ghxI" role="ORsjG" />
      </node>
      <node concept="ORsjD" id="23ll0uVCO8c" role="ORsjE">
        <property role="TrG5h" value="translations" />
        <property role="ORsji" value="Also in" />
        <property role="ORsjj" value="Deutsch, Français, 日本語 and any other language that the plugin ships" />
        <property role="ORsjm" value="English only" />
        <node concept="ORsc9" id="1$kfeC4J5Eh" role="ORsjG">
          <node concept="ORsch" id="1tdbMiSvpUv" role="ORsce" />
        </node>
      </node>
      <node concept="ORsjA" id="5twx$R3jSeJ" role="ORsjC">
        <property role="TrG5h" value="dismiss" />
        <property role="ORsji" value="Don’t show this again" />
        <property role="ORsj$" value="bearpunch:welcome/tour@0.1.0#set-visible" />
        <node concept="ORsjM" id="4YvatAt$puJ" role="ORsjU">
          <property role="TrG5h" value="visible" />
          <property role="ORsjN" value="false" />
          <node concept="ORscg" id="74VgfgYgiwL" role="ORsjK" />
        </node>
      </node>
    </node>
    <node concept="ORsjn" id="4CMBrZvO4fu" role="ORsjv">
      <property role="TrG5h" value="steps" />
      <property role="ORsji" value="Getting started — three small steps" />
      <property role="ORsjl" value="true" />
      <property role="ORsjm" value="You’re all set ✓" />
      <node concept="ORsjD" id="7uastZeZ6AU" role="ORsjE">
        <property role="TrG5h" value="id" />
        <property role="ORsjJ" value="5$ePKDHOLfF/hidden" />
        <node concept="ORscn" id="6Lqzf0m9zlq" role="ORsjG" />
      </node>
      <node concept="ORsjD" id="3yi8$We94xr" role="ORsjE">
        <property role="TrG5h" value="title" />
        <property role="ORsjJ" value="5$ePKDHOLfD/title" />
        <node concept="ORsch" id="2tsvCwWuu63" role="ORsjG" />
      </node>
      <node concept="ORsjD" id="7dmgfRf8NWr" role="ORsjE">
        <property role="TrG5h" value="done" />
        <property role="ORsji" value="Done" />
        <node concept="ORscg" id="1QGsYB5Q$v" role="ORsjG" />
      </node>
      <node concept="ORsjD" id="72aSVx4UPSM" role="ORsjE">
        <property role="TrG5h" value="shortcut" />
        <property role="ORsji" value="Shortcut" />
        <property role="ORsjm" value="no key" />
        <node concept="ORscb" id="30gfa97sQuq" role="ORsjG">
          <node concept="ORscm" id="51ELnUPxNNM" role="ORsc8" />
        </node>
      </node>
      <node concept="ORsjA" id="7hueHchywW9" role="ORsjC">
        <property role="TrG5h" value="start" />
        <property role="ORsji" value="Show me" />
        <property role="ORsj$" value="bearpunch:welcome/tour@0.1.0#start" />
        <node concept="ORsjT" id="6KH1_5IOuvM" role="ORsjU">
          <property role="TrG5h" value="step" />
          <ref role="ORsjY" node="7uastZeZ6AU" resolve="id" />
        </node>
      </node>
    </node>
  </node>
</model>

