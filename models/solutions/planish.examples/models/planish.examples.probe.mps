<?xml version="1.0" encoding="UTF-8"?>
<model ref="r:286bbfd8-42fd-55ce-943b-a8a8b031c927(planish.examples.probe)">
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
      <concept id="6417302958841730057" name="planish.surface.structure.RecordField" flags="ng" index="ORsc3">
        <child id="6417302958841730059" name="type" index="ORsc1" />
      </concept>
      <concept id="6417302958841730051" name="planish.surface.structure.ListType" flags="ng" index="ORsc9">
        <child id="6417302958841730052" name="item" index="ORsce" />
      </concept>
      <concept id="6417302958841730049" name="planish.surface.structure.OptionType" flags="ng" index="ORscb">
        <child id="6417302958841730050" name="item" index="ORsc8" />
      </concept>
      <concept id="6417302958841730055" name="planish.surface.structure.RecordType" flags="ng" index="ORscd">
        <child id="6417302958841730056" name="fields" index="ORsc2" />
      </concept>
      <concept id="6417302958841730075" name="planish.surface.structure.StringType" flags="ng" index="ORsch" />
      <concept id="6417302958841730078" name="planish.surface.structure.U16Type" flags="ng" index="ORsck" />
      <concept id="6417302958841730079" name="planish.surface.structure.U32Type" flags="ng" index="ORscl" />
      <concept id="6417302958841730066" name="planish.surface.structure.VariantType" flags="ng" index="ORsco">
        <child id="6417302958841730067" name="cases" index="ORscp" />
      </concept>
      <concept id="6417302958841730071" name="planish.surface.structure.ResultType" flags="ng" index="ORsct">
        <child id="6417302958841730072" name="ok" index="ORsci" />
        <child id="6417302958841730073" name="err" index="ORscj" />
      </concept>
      <concept id="6417302958841730068" name="planish.surface.structure.VariantCase" flags="ng" index="ORscu">
        <child id="6417302958841730070" name="type" index="ORscs" />
      </concept>
      <concept id="6417302958841730082" name="planish.surface.structure.S16Type" flags="ng" index="ORscC" />
      <concept id="6417302958841730080" name="planish.surface.structure.U64Type" flags="ng" index="ORscE" />
      <concept id="6417302958841730081" name="planish.surface.structure.S8Type" flags="ng" index="ORscF" />
      <concept id="6417302958841730086" name="planish.surface.structure.F64Type" flags="ng" index="ORscG" />
      <concept id="6417302958841730087" name="planish.surface.structure.IStyled" flags="ngI" index="ORscH">
        <property id="6417302958841730104" name="format" index="ORscM" />
        <property id="6417302958841730105" name="unit" index="ORscN" />
      </concept>
      <concept id="6417302958841730084" name="planish.surface.structure.S64Type" flags="ng" index="ORscI" />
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
      <concept id="6417302958841730047" name="planish.surface.structure.NamedType" flags="ng" index="ORsjP">
        <reference id="6417302958841730048" name="definition" index="ORsca" />
      </concept>
      <concept id="6417302958841730035" name="planish.surface.structure.BoundParameter" flags="ng" index="ORsjT">
        <reference id="6417302958841730036" name="field" index="ORsjY" />
      </concept>
      <concept id="6417302958841730037" name="planish.surface.structure.InputParameter" flags="ng" index="ORsjZ">
        <property id="6417302958841730038" name="defaultValue" index="ORsjW" />
        <child id="6417302958841730039" name="type" index="ORsjX" />
      </concept>
    </language>
    <language id="ceab5195-25ea-4f22-9b92-103b95ca8c0c" name="jetbrains.mps.lang.core">
      <concept id="1169194658468" name="jetbrains.mps.lang.core.structure.INamedConcept" flags="ngI" index="TrEIO">
        <property id="1169194664001" name="name" index="TrG5h" />
      </concept>
    </language>
  </registry>
  <node concept="ORsjr" id="1R52osRS25J">
    <property role="TrG5h" value="probe.http" />
    <property role="ORsjp" value="HTTP probe" />
    <property role="ORsju" value="Send one request through the host and see what comes back" />
    <node concept="ORsjn" id="2MNbEanG3CO" role="ORsjv">
      <property role="TrG5h" value="request" />
      <property role="ORsji" value="Request" />
      <node concept="ORsjA" id="kWZpLxdz4r" role="ORsjC">
        <property role="TrG5h" value="send" />
        <property role="ORsji" value="Send" />
        <property role="ORsj$" value="bearpunch:probe/http@0.1.0#send" />
        <node concept="ORsjZ" id="7RtmzAxPSNs" role="ORsjU">
          <property role="TrG5h" value="method" />
          <property role="ORsji" value="Method" />
          <property role="ORsjW" value="&quot;get&quot;" />
          <node concept="ORsjP" id="4f_44kAdUXv" role="ORsjX">
            <ref role="ORsca" to="ndev:2dntXbegB1f" resolve="HttpMethod" />
          </node>
        </node>
        <node concept="ORsjZ" id="1vQcIhiiXOg" role="ORsjU">
          <property role="TrG5h" value="url" />
          <property role="ORsji" value="URL" />
          <property role="ORsjW" value="&quot;https://example.com/&quot;" />
          <property role="ORscM" value="5$ePKDHOLh0/url" />
          <node concept="ORsch" id="2Cuay3EMKon" role="ORsjX" />
        </node>
        <node concept="ORsjZ" id="7qeGRlsBKk5" role="ORsjU">
          <property role="TrG5h" value="timeout" />
          <property role="ORsji" value="Time-out" />
          <property role="ORscN" value="ms" />
          <node concept="ORscb" id="2Sw337nYuHu" role="ORsjX">
            <node concept="ORscl" id="2ka2SZO8HgI" role="ORsc8" />
          </node>
        </node>
      </node>
    </node>
    <node concept="ORsjn" id="2pvhEXLR9h1" role="ORsjv">
      <property role="TrG5h" value="history" />
      <property role="ORsji" value="History" />
      <property role="ORsjl" value="true" />
      <property role="ORsjm" value="No requests yet" />
      <node concept="ORsjD" id="63X1OfiJQiS" role="ORsjE">
        <property role="TrG5h" value="id" />
        <property role="ORsjJ" value="5$ePKDHOLfF/hidden" />
        <node concept="ORscl" id="4CEHVPNYIs_" role="ORsjG" />
      </node>
      <node concept="ORsjD" id="6P5jxtHV6rC" role="ORsjE">
        <property role="TrG5h" value="url" />
        <property role="ORsjJ" value="5$ePKDHOLfD/title" />
        <node concept="ORsch" id="1VhoICbo94B" role="ORsjG" />
      </node>
      <node concept="ORsjD" id="2ZvjjwcCejf" role="ORsjE">
        <property role="TrG5h" value="method" />
        <property role="ORsjJ" value="5$ePKDHOLfE/status" />
        <node concept="ORsjP" id="4LClyk0wiPd" role="ORsjG">
          <ref role="ORsca" to="ndev:2dntXbegB1f" resolve="HttpMethod" />
        </node>
      </node>
      <node concept="ORsjD" id="19WpeX46rO1" role="ORsjE">
        <property role="TrG5h" value="response" />
        <property role="ORsji" value="Response" />
        <node concept="ORsct" id="7cD3djPc3ls" role="ORsjG">
          <node concept="ORscd" id="40kFz9ssNpR" role="ORsci">
            <node concept="ORsc3" id="3YqEbDpTDRc" role="ORsc2">
              <property role="TrG5h" value="status" />
              <node concept="ORsck" id="3YJVY1c3fEC" role="ORsc1" />
            </node>
            <node concept="ORsc3" id="1RVV52NZrg" role="ORsc2">
              <property role="TrG5h" value="bytes" />
              <node concept="ORscE" id="2_$mH9Mv4r" role="ORsc1" />
            </node>
            <node concept="ORsc3" id="6K_8oV6kAFF" role="ORsc2">
              <property role="TrG5h" value="milliseconds" />
              <node concept="ORscG" id="7vCNdTlMAOB" role="ORsc1" />
            </node>
          </node>
          <node concept="ORsco" id="1NUwbUMAFfH" role="ORscj">
            <node concept="ORscu" id="3lIgqcDfX3X" role="ORscp">
              <property role="TrG5h" value="denied" />
            </node>
            <node concept="ORscu" id="nN_WlP0tS_" role="ORscp">
              <property role="TrG5h" value="timed-out" />
              <node concept="ORscl" id="1Qr4bvxzA0X" role="ORscs" />
            </node>
            <node concept="ORscu" id="Lp_z2PXdxw" role="ORscp">
              <property role="TrG5h" value="failed" />
              <node concept="ORsch" id="iQFT3qJ40a" role="ORscs" />
            </node>
          </node>
        </node>
      </node>
      <node concept="ORsjD" id="4v6SaJVSgpd" role="ORsjE">
        <property role="TrG5h" value="headers" />
        <property role="ORsji" value="Headers" />
        <property role="ORsjm" value="no headers" />
        <node concept="ORsc9" id="7myQ7rjm7iZ" role="ORsjG">
          <node concept="ORsjP" id="7TZxnQvLR$r" role="ORsce">
            <ref role="ORsca" to="ndev:1B$vj3HzfNL" resolve="Header" />
          </node>
        </node>
      </node>
      <node concept="ORsjD" id="4zwN2GysFfh" role="ORsjE">
        <property role="TrG5h" value="clock-skew" />
        <property role="ORsji" value="Clock skew" />
        <property role="ORsjm" value="unknown" />
        <property role="ORscN" value="ns" />
        <node concept="ORscb" id="42i942DRJNL" role="ORsjG">
          <node concept="ORscI" id="7fRpkxrLWx4" role="ORsc8" />
        </node>
      </node>
      <node concept="ORsjA" id="5yhInB5gKEP" role="ORsjC">
        <property role="TrG5h" value="repeat" />
        <property role="ORsji" value="Repeat" />
        <property role="ORsj$" value="bearpunch:probe/http@0.1.0#repeat" />
        <node concept="ORsjT" id="6MlYhVWFgNK" role="ORsjU">
          <property role="TrG5h" value="id" />
          <ref role="ORsjY" node="63X1OfiJQiS" resolve="id" />
        </node>
      </node>
    </node>
  </node>
  <node concept="ORsjr" id="31nudBsSnoo">
    <property role="TrG5h" value="probe.intents" />
    <property role="ORsjp" value="Intent probe" />
    <property role="ORsju" value="Check that actions reach the plugin unchanged" />
    <node concept="ORsjn" id="pXPmUR9wip" role="ORsjv">
      <property role="TrG5h" value="echo" />
      <property role="ORsji" value="Echo" />
      <node concept="ORsjD" id="4wMldtLrZd2" role="ORsjE">
        <property role="TrG5h" value="said" />
        <property role="ORsji" value="Last heard" />
        <property role="ORsjm" value="nothing yet" />
        <node concept="ORscb" id="tQAPZHQwTr" role="ORsjG">
          <node concept="ORsch" id="5zcEMLRHrSE" role="ORsc8" />
        </node>
      </node>
      <node concept="ORsjD" id="7r8J$X1FkdS" role="ORsjE">
        <property role="TrG5h" value="calls" />
        <property role="ORsji" value="Calls" />
        <node concept="ORscE" id="2jEsCDKhVuu" role="ORsjG" />
      </node>
      <node concept="ORsjA" id="4jpIVxbVrkc" role="ORsjC">
        <property role="TrG5h" value="say" />
        <property role="ORsji" value="Say" />
        <property role="ORsj$" value="bearpunch:probe/echo@0.1.0#say" />
        <node concept="ORsjZ" id="72BKq3N$EAj" role="ORsjU">
          <property role="TrG5h" value="text" />
          <property role="ORsji" value="Text" />
          <node concept="ORsch" id="hCynJM4aqK" role="ORsjX" />
        </node>
      </node>
      <node concept="ORsjA" id="5f4_vVZ1Sdn" role="ORsjC">
        <property role="TrG5h" value="reset" />
        <property role="ORsji" value="Reset" />
        <property role="ORsj$" value="bearpunch:probe/echo@0.1.0#reset" />
      </node>
    </node>
    <node concept="ORsjn" id="4r3WHGcWM6P" role="ORsjv">
      <property role="TrG5h" value="dials" />
      <property role="ORsji" value="Dials" />
      <node concept="ORsjD" id="30IDnZb1vc1" role="ORsjE">
        <property role="TrG5h" value="offset" />
        <property role="ORsji" value="Offset" />
        <node concept="ORscC" id="6A67mb6zksH" role="ORsjG" />
      </node>
      <node concept="ORsjD" id="gnJ7_PNLce" role="ORsjE">
        <property role="TrG5h" value="priority" />
        <property role="ORsji" value="Priority" />
        <node concept="ORscF" id="1rZ_lS_yGRf" role="ORsjG" />
      </node>
      <node concept="ORsjD" id="2CNrZyo7tEC" role="ORsjE">
        <property role="TrG5h" value="limit" />
        <property role="ORsji" value="Limit" />
        <property role="ORsjj" value="Not overridden, overridden to unlimited, or overridden to a number" />
        <property role="ORsjm" value="inherited" />
        <node concept="ORscb" id="1smCJ4m9jX_" role="ORsjG">
          <node concept="ORscb" id="d$rD1ShEtC" role="ORsc8">
            <node concept="ORscl" id="ipP40JTr52" role="ORsc8" />
          </node>
        </node>
      </node>
      <node concept="ORsjA" id="1KYP48Bb6eI" role="ORsjC">
        <property role="TrG5h" value="nudge" />
        <property role="ORsji" value="Nudge" />
        <property role="ORsj$" value="bearpunch:probe/echo@0.1.0#nudge" />
        <node concept="ORsjZ" id="7LSgvgnOn0l" role="ORsjU">
          <property role="TrG5h" value="by" />
          <property role="ORsji" value="By" />
          <property role="ORsjW" value="0" />
          <node concept="ORscC" id="5xm2hmskWJp" role="ORsjX" />
        </node>
        <node concept="ORsjT" id="7fE2g6TMo9z" role="ORsjU">
          <property role="TrG5h" value="priority" />
          <ref role="ORsjY" node="gnJ7_PNLce" resolve="priority" />
        </node>
      </node>
    </node>
  </node>
</model>

