<?xml version="1.0" encoding="UTF-8"?>
<model ref="r:863779f6-5d40-5b51-beb8-afc2a202bcc2(planish.examples.types)">
  <persistence version="9" />
  <attribute name="doNotGenerate" value="true" />
  <languages>
    <use id="7d1c9e64-3a5b-4f08-b6e2-91c4a8d05f37" name="planish.surface" version="0" />
  </languages>
  <imports />
  <registry>
    <language id="7d1c9e64-3a5b-4f08-b6e2-91c4a8d05f37" name="planish.surface">
      <concept id="6417302958841730057" name="planish.surface.structure.RecordField" flags="ng" index="ORsc3">
        <child id="6417302958841730059" name="type" index="ORsc1" />
      </concept>
      <concept id="6417302958841730060" name="planish.surface.structure.EnumType" flags="ng" index="ORsc6">
        <child id="6417302958841730061" name="cases" index="ORsc7" />
      </concept>
      <concept id="6417302958841730049" name="planish.surface.structure.OptionType" flags="ng" index="ORscb">
        <child id="6417302958841730050" name="item" index="ORsc8" />
      </concept>
      <concept id="6417302958841730055" name="planish.surface.structure.RecordType" flags="ng" index="ORscd">
        <child id="6417302958841730056" name="fields" index="ORsc2" />
      </concept>
      <concept id="6417302958841730053" name="planish.surface.structure.TupleType" flags="ng" index="ORscf">
        <child id="6417302958841730054" name="items" index="ORscc" />
      </concept>
      <concept id="6417302958841730075" name="planish.surface.structure.StringType" flags="ng" index="ORsch" />
      <concept id="6417302958841730064" name="planish.surface.structure.Case" flags="ng" index="ORscq" />
      <concept id="6417302958841730080" name="planish.surface.structure.U64Type" flags="ng" index="ORscE" />
      <concept id="6417302958841730043" name="planish.surface.structure.TypeDefinition" flags="ng" index="ORsjL">
        <child id="6417302958841730045" name="type" index="ORsjR" />
      </concept>
      <concept id="6417302958841730047" name="planish.surface.structure.NamedType" flags="ng" index="ORsjP">
        <reference id="6417302958841730048" name="definition" index="ORsca" />
      </concept>
    </language>
    <language id="ceab5195-25ea-4f22-9b92-103b95ca8c0c" name="jetbrains.mps.lang.core">
      <concept id="1169194658468" name="jetbrains.mps.lang.core.structure.INamedConcept" flags="ngI" index="TrEIO">
        <property id="1169194664001" name="name" index="TrG5h" />
      </concept>
    </language>
  </registry>
  <node concept="ORsjL" id="3DZ1$yKFI2R">
    <property role="TrG5h" value="Severity" />
    <node concept="ORsc6" id="3RDFmROMIhS" role="ORsjR">
      <node concept="ORscq" id="1bWNaI38wgY" role="ORsc7">
        <property role="TrG5h" value="error" />
      </node>
      <node concept="ORscq" id="53cFaAkJNC0" role="ORsc7">
        <property role="TrG5h" value="warning" />
      </node>
      <node concept="ORscq" id="475FIda2w0m" role="ORsc7">
        <property role="TrG5h" value="info" />
      </node>
      <node concept="ORscq" id="C$VcdspcnK" role="ORsc7">
        <property role="TrG5h" value="hint" />
      </node>
    </node>
  </node>
  <node concept="ORsjL" id="1DrFlVdi7HC">
    <property role="TrG5h" value="AgentKind" />
    <node concept="ORsc6" id="24oyGeunJ7b" role="ORsjR">
      <node concept="ORscq" id="36TAJDEZN$u" role="ORsc7">
        <property role="TrG5h" value="coder" />
      </node>
      <node concept="ORscq" id="5UVZk3cxLVo" role="ORsc7">
        <property role="TrG5h" value="reviewer" />
      </node>
      <node concept="ORscq" id="4jkVAy7dQFd" role="ORsc7">
        <property role="TrG5h" value="planner" />
      </node>
    </node>
  </node>
  <node concept="ORsjL" id="3eRBsf1QRJK">
    <property role="TrG5h" value="ApprovalPolicy" />
    <node concept="ORsc6" id="1eck3YBRqDi" role="ORsjR">
      <node concept="ORscq" id="6Ut0WCnKd$A" role="ORsc7">
        <property role="TrG5h" value="manual" />
      </node>
      <node concept="ORscq" id="5DaN7iBpVl0" role="ORsc7">
        <property role="TrG5h" value="auto" />
      </node>
    </node>
  </node>
  <node concept="ORsjL" id="2dntXbegB1f">
    <property role="TrG5h" value="HttpMethod" />
    <node concept="ORsc6" id="6yeUMcA7L$M" role="ORsjR">
      <node concept="ORscq" id="3riXKHrkTj4" role="ORsc7">
        <property role="TrG5h" value="get" />
      </node>
      <node concept="ORscq" id="4swQBFxChP8" role="ORsc7">
        <property role="TrG5h" value="head" />
      </node>
      <node concept="ORscq" id="7cLC6CIWY2H" role="ORsc7">
        <property role="TrG5h" value="post" />
      </node>
      <node concept="ORscq" id="7OZ1K0vHthS" role="ORsc7">
        <property role="TrG5h" value="put" />
      </node>
      <node concept="ORscq" id="hgNEpesTXO" role="ORsc7">
        <property role="TrG5h" value="delete" />
      </node>
    </node>
  </node>
  <node concept="ORsjL" id="1B$vj3HzfNL">
    <property role="TrG5h" value="Header" />
    <node concept="ORscf" id="3bYXpKJhar2" role="ORsjR">
      <node concept="ORsch" id="2tnrSI0SGAM" role="ORscc" />
      <node concept="ORsch" id="5IS2cAfaJtb" role="ORscc" />
    </node>
  </node>
  <node concept="ORsjL" id="Dl_wFRjA8W">
    <property role="TrG5h" value="TokenCount" />
    <node concept="ORscb" id="4OQObZ3hRz2" role="ORsjR">
      <node concept="ORscE" id="5rqGJgEGP_N" role="ORsc8" />
    </node>
  </node>
  <node concept="ORsjL" id="50d$zX27y$2">
    <property role="TrG5h" value="Tokens" />
    <node concept="ORscd" id="4Sn71mjnf0z" role="ORsjR">
      <node concept="ORsc3" id="3n11LzStkn7" role="ORsc2">
        <property role="TrG5h" value="input" />
        <node concept="ORsjP" id="7AAbxXlcfOZ" role="ORsc1">
          <ref role="ORsca" node="Dl_wFRjA8W" resolve="TokenCount" />
        </node>
      </node>
      <node concept="ORsc3" id="19Fe4oe_EZa" role="ORsc2">
        <property role="TrG5h" value="output" />
        <node concept="ORsjP" id="7RgASNVol70" role="ORsc1">
          <ref role="ORsca" node="Dl_wFRjA8W" resolve="TokenCount" />
        </node>
      </node>
      <node concept="ORsc3" id="1Yf4MJ9wejr" role="ORsc2">
        <property role="TrG5h" value="cached" />
        <node concept="ORsjP" id="5qlwd8qvtnv" role="ORsc1">
          <ref role="ORsca" node="Dl_wFRjA8W" resolve="TokenCount" />
        </node>
      </node>
    </node>
  </node>
</model>

