<?xml version="1.0" encoding="UTF-8"?>
<model ref="r:1594f60f-9114-5dab-bbf7-d5d583af5c6f(planish.examples.agents)">
  <persistence version="9" />
  <attribute name="doNotGenerate" value="true" />
  <languages>
    <use id="7d1c9e64-3a5b-4f08-b6e2-91c4a8d05f37" name="planish.surface" version="0" />
  </languages>
  <imports>
    <import index="ndev" ref="r:863779f6-5d40-5b51-beb8-afc2a202bcc2(planish.examples.types)" />
  </imports>
  <registry>
    <language id="7d1c9e64-3a5b-4f08-b6e2-91c4a8d05f37" name="planish.surface">
      <concept id="6417302958841730062" name="planish.surface.structure.FlagsType" flags="ng" index="ORsc4">
        <child id="6417302958841730063" name="cases" index="ORsc5" />
      </concept>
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
      <concept id="6417302958841730090" name="planish.surface.structure.CaseStyle" flags="ng" index="ORscw">
        <property id="6417302958841730118" name="label" index="ORsdc" />
        <property id="6417302958841730119" name="tone" index="ORsdd" />
        <reference id="6417302958841730120" name="case" index="ORsd2" />
      </concept>
      <concept id="6417302958841730086" name="planish.surface.structure.F64Type" flags="ng" index="ORscG" />
      <concept id="6417302958841730087" name="planish.surface.structure.IStyled" flags="ngI" index="ORscH">
        <property id="6417302958841730104" name="format" index="ORscM" />
        <property id="6417302958841730105" name="unit" index="ORscN" />
        <child id="6417302958841730107" name="cases" index="ORscL" />
      </concept>
      <concept id="6417302958841730010" name="planish.surface.structure.IMember" flags="ngI" index="ORsjg">
        <property id="6417302958841730012" name="empty" index="ORsjm" />
      </concept>
      <concept id="6417302958841730013" name="planish.surface.structure.Section" flags="ng" index="ORsjn">
        <property id="6417302958841730093" name="table" index="ORscB" />
        <property id="6417302958841730015" name="collection" index="ORsjl" />
        <child id="6417302958841730018" name="intents" index="ORsjC" />
        <child id="6417302958841730016" name="fields" index="ORsjE" />
        <child id="6417302958841730017" name="sections" index="ORsjF" />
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
        <property id="6417302958841730095" name="confirm" index="ORsc_" />
        <property id="6417302958841730030" name="call" index="ORsj$" />
        <reference id="6417302958841730031" name="when" index="ORsj_" />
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
      <concept id="6417302958841730047" name="planish.surface.structure.NamedType" flags="ng" index="ORsjP">
        <reference id="6417302958841730048" name="definition" index="ORsca" />
      </concept>
      <concept id="6417302958841730035" name="planish.surface.structure.BoundParameter" flags="ng" index="ORsjT">
        <reference id="6417302958841730036" name="field" index="ORsjY" />
      </concept>
      <concept id="6417302958841730037" name="planish.surface.structure.InputParameter" flags="ng" index="ORsjZ">
        <property id="6417302958841730038" name="defaultValue" index="ORsjW" />
        <reference id="6417302958841730100" name="initial" index="ORscY" />
        <child id="6417302958841730039" name="type" index="ORsjX" />
      </concept>
    </language>
    <language id="ceab5195-25ea-4f22-9b92-103b95ca8c0c" name="jetbrains.mps.lang.core">
      <concept id="1169194658468" name="jetbrains.mps.lang.core.structure.INamedConcept" flags="ngI" index="TrEIO">
        <property id="1169194664001" name="name" index="TrG5h" />
      </concept>
    </language>
  </registry>
  <node concept="ORsjr" id="7HhTtqI7iwI">
    <property role="TrG5h" value="agents.clis" />
    <property role="ORsjp" value="Agent tools" />
    <property role="ORsju" value="The command-line agents that this machine can run" />
    <node concept="ORsjn" id="2IBhDi4IVwn" role="ORsjv">
      <property role="TrG5h" value="clis" />
      <property role="ORsji" value="Tools" />
      <property role="ORsjl" value="true" />
      <property role="ORsjm" value="No agent tools found" />
      <node concept="ORsjD" id="Voc6rrDqk5" role="ORsjE">
        <property role="TrG5h" value="name" />
        <property role="ORsjJ" value="5$ePKDHOLfD/title" />
        <node concept="ORsch" id="7HlgN5FU646" role="ORsjG" />
      </node>
      <node concept="ORsjD" id="JZUH$oEYXi" role="ORsjE">
        <property role="TrG5h" value="configured" />
        <property role="ORsji" value="Configured" />
        <property role="ORsjJ" value="5$ePKDHOLfE/status" />
        <node concept="ORscg" id="1k6xTIl6uZr" role="ORsjG" />
      </node>
      <node concept="ORsjD" id="4cyBz17uJDR" role="ORsjE">
        <property role="TrG5h" value="kind" />
        <property role="ORsji" value="Kind" />
        <node concept="ORsjP" id="2xmhl8I69ne" role="ORsjG">
          <ref role="ORsca" to="ndev:1DrFlVdi7HC" resolve="AgentKind" />
        </node>
      </node>
      <node concept="ORsjD" id="5_nN_V40Y1q" role="ORsjE">
        <property role="TrG5h" value="version" />
        <property role="ORsji" value="Version" />
        <property role="ORsjm" value="not found" />
        <node concept="ORscb" id="GzTXr68jxX" role="ORsjG">
          <node concept="ORsch" id="3HFajrqWn2q" role="ORsc8" />
        </node>
      </node>
      <node concept="ORsjD" id="5FodU_gj9gc" role="ORsjE">
        <property role="TrG5h" value="abilities" />
        <property role="ORsji" value="May" />
        <node concept="ORsc4" id="2z1fVbFDJcz" role="ORsjG">
          <node concept="ORscq" id="6tfDRX1FZQD" role="ORsc5">
            <property role="TrG5h" value="edit-files" />
          </node>
          <node concept="ORscq" id="T165sodl8Z" role="ORsc5">
            <property role="TrG5h" value="run-commands" />
          </node>
          <node concept="ORscq" id="1MliWDzlyBL" role="ORsc5">
            <property role="TrG5h" value="browse" />
          </node>
        </node>
        <node concept="ORscw" id="W97deOlajx" role="ORscL">
          <property role="ORsdc" value="edit files" />
          <ref role="ORsd2" node="6tfDRX1FZQD" resolve="edit-files" />
        </node>
        <node concept="ORscw" id="4xjP770Ybls" role="ORscL">
          <property role="ORsdc" value="run commands" />
          <ref role="ORsd2" node="T165sodl8Z" resolve="run-commands" />
        </node>
      </node>
    </node>
    <node concept="ORsjn" id="1g$Xt34vrpS" role="ORsjv">
      <property role="TrG5h" value="scan" />
      <node concept="ORsjD" id="7sBvJePwqwd" role="ORsjE">
        <property role="TrG5h" value="scanned" />
        <property role="ORsji" value="Last scan" />
        <property role="ORsjm" value="never" />
        <node concept="ORscb" id="7eRsbppTRjr" role="ORsjG">
          <node concept="ORsch" id="2WJrkVoDXRj" role="ORsc8" />
        </node>
      </node>
      <node concept="ORsjA" id="4z_crs3K64T" role="ORsjC">
        <property role="TrG5h" value="refresh" />
        <property role="ORsji" value="Refresh" />
        <property role="ORsjj" value="Look for agent tools again" />
        <property role="ORsj$" value="bearpunch:agents/control@0.1.0#refresh" />
      </node>
    </node>
  </node>
  <node concept="ORsjr" id="1m7gJd4Kqhp">
    <property role="TrG5h" value="sessions.main" />
    <property role="ORsjp" value="Sessions" />
    <property role="ORsju" value="Agents at work" />
    <node concept="ORsjn" id="7f3zNDH033m" role="ORsjv">
      <property role="TrG5h" value="summary" />
      <property role="ORsji" value="Summary" />
      <node concept="ORsjD" id="7T9R2SsWHN0" role="ORsjE">
        <property role="TrG5h" value="waiting" />
        <property role="ORsji" value="Requests waiting" />
        <node concept="ORscl" id="4lfeHkQabg7" role="ORsjG" />
      </node>
      <node concept="ORsjA" id="pH0VEnH3M3" role="ORsjC">
        <property role="TrG5h" value="create" />
        <property role="ORsji" value="New session" />
        <property role="ORsj$" value="bearpunch:agents/control@0.1.0#create" />
        <node concept="ORsjZ" id="1RtUd3EU1bs" role="ORsjU">
          <property role="TrG5h" value="kind" />
          <property role="ORsji" value="Agent" />
          <property role="ORsjW" value="&quot;coder&quot;" />
          <node concept="ORsjP" id="7Ry_iuPcz2Q" role="ORsjX">
            <ref role="ORsca" to="ndev:1DrFlVdi7HC" resolve="AgentKind" />
          </node>
        </node>
        <node concept="ORsjZ" id="7phxXGryRMK" role="ORsjU">
          <property role="TrG5h" value="policy" />
          <property role="ORsji" value="Approval" />
          <property role="ORsjW" value="&quot;manual&quot;" />
          <node concept="ORsjP" id="4x2OIAfsCi3" role="ORsjX">
            <ref role="ORsca" to="ndev:3eRBsf1QRJK" resolve="ApprovalPolicy" />
          </node>
        </node>
      </node>
    </node>
    <node concept="ORsjn" id="2YRdMkQkKSj" role="ORsjv">
      <property role="TrG5h" value="sessions" />
      <property role="ORsji" value="Sessions" />
      <property role="ORsjl" value="true" />
      <property role="ORsjm" value="No sessions yet" />
      <node concept="ORsjD" id="44cAp5fGNTR" role="ORsjE">
        <property role="TrG5h" value="id" />
        <property role="ORsjJ" value="5$ePKDHOLfD/title" />
        <node concept="ORsch" id="5wn9cPIH$U" role="ORsjG" />
      </node>
      <node concept="ORsjD" id="2JdBFkC$tak" role="ORsjE">
        <property role="TrG5h" value="status" />
        <property role="ORsjJ" value="5$ePKDHOLfE/status" />
        <node concept="ORsc6" id="A9HP$A7$Je" role="ORsjG">
          <node concept="ORscq" id="3keqAgSgne_" role="ORsc7">
            <property role="TrG5h" value="idle" />
          </node>
          <node concept="ORscq" id="737$3V2BP2E" role="ORsc7">
            <property role="TrG5h" value="working" />
          </node>
          <node concept="ORscq" id="6Cx3rgaIKwM" role="ORsc7">
            <property role="TrG5h" value="needs-approval" />
          </node>
        </node>
        <node concept="ORscw" id="50ri1t1iyxn" role="ORscL">
          <property role="ORsdc" value="Idle" />
          <ref role="ORsd2" node="3keqAgSgne_" resolve="idle" />
        </node>
        <node concept="ORscw" id="1Q7t9BDjuX" role="ORscL">
          <property role="ORsdc" value="Working" />
          <property role="ORsdd" value="5$ePKDHOLhd/info" />
          <ref role="ORsd2" node="737$3V2BP2E" resolve="working" />
        </node>
        <node concept="ORscw" id="5Bk2JjEbWQQ" role="ORscL">
          <property role="ORsdc" value="Needs approval" />
          <property role="ORsdd" value="5$ePKDHOLhb/warning" />
          <ref role="ORsd2" node="6Cx3rgaIKwM" resolve="needs-approval" />
        </node>
      </node>
      <node concept="ORsjD" id="2vhWIKb$7cw" role="ORsjE">
        <property role="TrG5h" value="kind" />
        <property role="ORsji" value="Agent" />
        <node concept="ORsjP" id="1vweBt6h5re" role="ORsjG">
          <ref role="ORsca" to="ndev:1DrFlVdi7HC" resolve="AgentKind" />
        </node>
      </node>
      <node concept="ORsjD" id="2DCssjF5d9X" role="ORsjE">
        <property role="TrG5h" value="policy" />
        <property role="ORsji" value="Approval" />
        <node concept="ORsjP" id="42iGZDnfSE2" role="ORsjG">
          <ref role="ORsca" to="ndev:3eRBsf1QRJK" resolve="ApprovalPolicy" />
        </node>
      </node>
      <node concept="ORsjn" id="6qFimO4skqn" role="ORsjF">
        <property role="TrG5h" value="pending" />
        <property role="ORsji" value="Pending requests" />
        <property role="ORsjl" value="true" />
        <property role="ORsjm" value="Nothing is waiting" />
        <node concept="ORsjD" id="7CaDIu5WiSf" role="ORsjE">
          <property role="TrG5h" value="id" />
          <property role="ORsjJ" value="5$ePKDHOLfF/hidden" />
          <node concept="ORscl" id="4owA7vDg6AO" role="ORsjG" />
        </node>
        <node concept="ORsjD" id="dYlOTWtIfS" role="ORsjE">
          <property role="TrG5h" value="request" />
          <property role="ORsjJ" value="5$ePKDHOLfD/title" />
          <property role="ORscM" value="5$ePKDHOLgY/code" />
          <node concept="ORsch" id="6mkTNxqus5J" role="ORsjG" />
        </node>
        <node concept="ORsjA" id="1rhGXgfR2sJ" role="ORsjC">
          <property role="TrG5h" value="allow-request" />
          <property role="ORsji" value="Allow" />
          <property role="ORsj$" value="bearpunch:agents/control@0.1.0#respond-request" />
          <node concept="ORsjT" id="2kB1MNw9iTl" role="ORsjU">
            <property role="TrG5h" value="session" />
            <ref role="ORsjY" node="44cAp5fGNTR" resolve="id" />
          </node>
          <node concept="ORsjT" id="4NEm5tmDGjb" role="ORsjU">
            <property role="TrG5h" value="id" />
            <ref role="ORsjY" node="7CaDIu5WiSf" resolve="id" />
          </node>
          <node concept="ORsjM" id="6FS4SvMtCWU" role="ORsjU">
            <property role="TrG5h" value="allow" />
            <property role="ORsjN" value="true" />
            <node concept="ORscg" id="2$UuHgjgV0K" role="ORsjK" />
          </node>
        </node>
        <node concept="ORsjA" id="7uOhtfvN1vT" role="ORsjC">
          <property role="TrG5h" value="deny-request" />
          <property role="ORsji" value="Deny" />
          <property role="ORsj$" value="bearpunch:agents/control@0.1.0#respond-request" />
          <node concept="ORsjT" id="a7EZP693w5" role="ORsjU">
            <property role="TrG5h" value="session" />
            <ref role="ORsjY" node="44cAp5fGNTR" resolve="id" />
          </node>
          <node concept="ORsjT" id="1EsjW0Mg9UH" role="ORsjU">
            <property role="TrG5h" value="id" />
            <ref role="ORsjY" node="7CaDIu5WiSf" resolve="id" />
          </node>
          <node concept="ORsjM" id="4Rmp1oBPbyo" role="ORsjU">
            <property role="TrG5h" value="allow" />
            <property role="ORsjN" value="false" />
            <node concept="ORscg" id="6hEAktWu6oC" role="ORsjK" />
          </node>
        </node>
      </node>
      <node concept="ORsjn" id="_DiAiGDTg5" role="ORsjF">
        <property role="TrG5h" value="transcript" />
        <property role="ORsji" value="Transcript" />
        <property role="ORsjl" value="true" />
        <property role="ORsjm" value="Nothing said yet" />
        <node concept="ORsjD" id="2MBs7j3$$Co" role="ORsjE">
          <property role="TrG5h" value="id" />
          <property role="ORsjJ" value="5$ePKDHOLfF/hidden" />
          <node concept="ORsch" id="58F2OhjMeAI" role="ORsjG" />
        </node>
        <node concept="ORsjD" id="1pv8DID7_E2" role="ORsjE">
          <property role="TrG5h" value="role" />
          <property role="ORsjJ" value="5$ePKDHOLfD/title" />
          <node concept="ORsc6" id="779McBCWfF5" role="ORsjG">
            <node concept="ORscq" id="6mxN4YJB1XI" role="ORsc7">
              <property role="TrG5h" value="user" />
            </node>
            <node concept="ORscq" id="7SEMbbhTfQB" role="ORsc7">
              <property role="TrG5h" value="agent" />
            </node>
            <node concept="ORscq" id="41crKOmDHUr" role="ORsc7">
              <property role="TrG5h" value="tool" />
            </node>
          </node>
        </node>
        <node concept="ORsjD" id="7VfSx39KbmM" role="ORsjE">
          <property role="TrG5h" value="state" />
          <property role="ORsjJ" value="5$ePKDHOLfE/status" />
          <node concept="ORsc6" id="4rPS8Z$aEmw" role="ORsjG">
            <node concept="ORscq" id="6CseP6AAUrY" role="ORsc7">
              <property role="TrG5h" value="running" />
            </node>
            <node concept="ORscq" id="3VtwUjDiFDr" role="ORsc7">
              <property role="TrG5h" value="done" />
            </node>
            <node concept="ORscq" id="6XLZ55LYv6Z" role="ORsc7">
              <property role="TrG5h" value="denied" />
            </node>
          </node>
          <node concept="ORscw" id="58PL9M6B8pO" role="ORscL">
            <property role="ORsdc" value="Running" />
            <property role="ORsdd" value="5$ePKDHOLhd/info" />
            <ref role="ORsd2" node="6CseP6AAUrY" resolve="running" />
          </node>
          <node concept="ORscw" id="2w8AQV_ZUf6" role="ORscL">
            <property role="ORsdc" value="Done" />
            <property role="ORsdd" value="5$ePKDHOLha/good" />
            <ref role="ORsd2" node="3VtwUjDiFDr" resolve="done" />
          </node>
          <node concept="ORscw" id="3a7a9Gp4XfT" role="ORscL">
            <property role="ORsdc" value="Denied" />
            <property role="ORsdd" value="5$ePKDHOLhc/bad" />
            <ref role="ORsd2" node="6XLZ55LYv6Z" resolve="denied" />
          </node>
        </node>
        <node concept="ORsjD" id="7dP117HQPWk" role="ORsjE">
          <property role="TrG5h" value="text" />
          <property role="ORsji" value="Text" />
          <property role="ORscM" value="5$ePKDHOLgX/multiline" />
          <node concept="ORsch" id="6IzIi9BL2I7" role="ORsjG" />
        </node>
      </node>
      <node concept="ORsjA" id="46hg_EMovca" role="ORsjC">
        <property role="TrG5h" value="approve" />
        <property role="ORsji" value="Approve" />
        <property role="ORsjj" value="Allow the oldest pending request" />
        <property role="ORsj$" value="bearpunch:agents/control@0.1.0#respond" />
        <ref role="ORsj_" node="6qFimO4skqn" resolve="pending" />
        <node concept="ORsjT" id="2Hg7WvRkSU8" role="ORsjU">
          <property role="TrG5h" value="id" />
          <ref role="ORsjY" node="44cAp5fGNTR" resolve="id" />
        </node>
        <node concept="ORsjM" id="2_S4htwSIa_" role="ORsjU">
          <property role="TrG5h" value="allow" />
          <property role="ORsjN" value="true" />
          <node concept="ORscg" id="6qRfeyd9BWQ" role="ORsjK" />
        </node>
      </node>
      <node concept="ORsjA" id="4Wexa7fRbtq" role="ORsjC">
        <property role="TrG5h" value="say" />
        <property role="ORsji" value="Say" />
        <property role="ORsj$" value="bearpunch:agents/control@0.1.0#say" />
        <node concept="ORsjT" id="6w_8CDEayRs" role="ORsjU">
          <property role="TrG5h" value="id" />
          <ref role="ORsjY" node="44cAp5fGNTR" resolve="id" />
        </node>
        <node concept="ORsjZ" id="7tBCZgA7s4M" role="ORsjU">
          <property role="TrG5h" value="text" />
          <property role="ORsji" value="Message" />
          <node concept="ORsch" id="3WnkGBDJuWP" role="ORsjX" />
        </node>
      </node>
      <node concept="ORsjA" id="4o33PBvSxhM" role="ORsjC">
        <property role="TrG5h" value="set-policy" />
        <property role="ORsji" value="Set approval" />
        <property role="ORsj$" value="bearpunch:agents/control@0.1.0#set-policy" />
        <node concept="ORsjT" id="6YrmogVKHjP" role="ORsjU">
          <property role="TrG5h" value="id" />
          <ref role="ORsjY" node="44cAp5fGNTR" resolve="id" />
        </node>
        <node concept="ORsjZ" id="1fH9OWLbG6f" role="ORsjU">
          <property role="TrG5h" value="policy" />
          <property role="ORsji" value="Approval" />
          <ref role="ORscY" node="2DCssjF5d9X" resolve="policy" />
          <node concept="ORsjP" id="8VOa5Hcf4k" role="ORsjX">
            <ref role="ORsca" to="ndev:3eRBsf1QRJK" resolve="ApprovalPolicy" />
          </node>
        </node>
      </node>
      <node concept="ORsjA" id="5v_MU5_5tob" role="ORsjC">
        <property role="TrG5h" value="close" />
        <property role="ORsji" value="Close" />
        <property role="ORsc_" value="Close this session? Its transcript will be lost." />
        <property role="ORsj$" value="bearpunch:agents/control@0.1.0#close" />
        <node concept="ORsjT" id="nOBAOjDrbw" role="ORsjU">
          <property role="TrG5h" value="id" />
          <ref role="ORsjY" node="44cAp5fGNTR" resolve="id" />
        </node>
      </node>
    </node>
  </node>
  <node concept="ORsjr" id="FXVOpvHJyT">
    <property role="TrG5h" value="sessions.usage" />
    <property role="ORsjp" value="Usage" />
    <property role="ORsju" value="What each session has used, as far as its agent reports it" />
    <node concept="ORsjn" id="iMioRcjwCn" role="ORsjv">
      <property role="TrG5h" value="total" />
      <property role="ORsji" value="All sessions" />
      <node concept="ORsjD" id="3DIKgHYBY86" role="ORsjE">
        <property role="TrG5h" value="tokens" />
        <property role="ORsji" value="Tokens" />
        <property role="ORsjj" value="The sum of what was reported" />
        <node concept="ORsjP" id="6wLfSzpbusj" role="ORsjG">
          <ref role="ORsca" to="ndev:50d$zX27y$2" resolve="Tokens" />
        </node>
      </node>
    </node>
    <node concept="ORsjn" id="4YDzzEm7DSn" role="ORsjv">
      <property role="TrG5h" value="sessions" />
      <property role="ORsji" value="By session" />
      <property role="ORsjl" value="true" />
      <property role="ORsjm" value="No sessions yet" />
      <property role="ORscB" value="true" />
      <node concept="ORsjD" id="LPHIy6iUWE" role="ORsjE">
        <property role="TrG5h" value="id" />
        <property role="ORsjJ" value="5$ePKDHOLfD/title" />
        <property role="ORsji" value="Session" />
        <node concept="ORsch" id="6wiVcYcrO_T" role="ORsjG" />
      </node>
      <node concept="ORsjD" id="7LLbHDNOdcF" role="ORsjE">
        <property role="TrG5h" value="input" />
        <property role="ORsji" value="Input tokens" />
        <property role="ORsjm" value="not reported" />
        <node concept="ORsjP" id="2b9JDgZu7rT" role="ORsjG">
          <ref role="ORsca" to="ndev:Dl_wFRjA8W" resolve="TokenCount" />
        </node>
      </node>
      <node concept="ORsjD" id="2rkmEbviv5c" role="ORsjE">
        <property role="TrG5h" value="output" />
        <property role="ORsji" value="Output tokens" />
        <property role="ORsjm" value="not reported" />
        <node concept="ORsjP" id="38tHFmk1LTP" role="ORsjG">
          <ref role="ORsca" to="ndev:Dl_wFRjA8W" resolve="TokenCount" />
        </node>
      </node>
      <node concept="ORsjD" id="EaF4MskVnW" role="ORsjE">
        <property role="TrG5h" value="cost" />
        <property role="ORsji" value="Cost" />
        <property role="ORsjm" value="not reported" />
        <property role="ORscN" value="EUR" />
        <node concept="ORscb" id="6Co5IYK66t9" role="ORsjG">
          <node concept="ORscG" id="3lch1CCMi" role="ORsc8" />
        </node>
      </node>
    </node>
  </node>
</model>

