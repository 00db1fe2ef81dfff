<?xml version="1.0" encoding="UTF-8"?>
<model ref="r:a94d07e3-58bc-4f12-8e6a-3c0f92d7b5e1(planish.surface.constraints)">
  <persistence version="9" />
  <languages>
    <use id="3f4bc5f5-c6c1-4a28-8b10-c83066ffa4a1" name="jetbrains.mps.lang.constraints" version="6" />
    <devkit ref="00000000-0000-4000-0000-5604ebd4f22c(jetbrains.mps.devkit.aspect.constraints)" />
  </languages>
  <imports>
    <import index="o8zo" ref="r:314576fc-3aee-4386-a0a5-a38348ac317d(jetbrains.mps.scope)" />
    <import index="n9d2" ref="r:e3b7a2d9-6c41-4e85-8f1a-5d92c07b64e8(planish.surface.structure)" implicit="true" />
  </imports>
  <registry>
    <language id="f3061a53-9226-4cc5-a443-f952ceaf5816" name="jetbrains.mps.baseLanguage">
      <concept id="1197027756228" name="jetbrains.mps.baseLanguage.structure.DotExpression" flags="nn" index="2OqwBi">
        <child id="1197027771414" name="operand" index="2Oq$k0" />
        <child id="1197027833540" name="operation" index="2OqNvi" />
      </concept>
      <concept id="1137021947720" name="jetbrains.mps.baseLanguage.structure.ConceptFunction" flags="in" index="2VMwT0">
        <child id="1137022507850" name="body" index="2VODD2" />
      </concept>
      <concept id="1081236700937" name="jetbrains.mps.baseLanguage.structure.StaticMethodCall" flags="nn" index="2YIFZM">
        <reference id="1144433194310" name="classConcept" index="1Pybhc" />
      </concept>
      <concept id="1068580123155" name="jetbrains.mps.baseLanguage.structure.ExpressionStatement" flags="nn" index="3clFbF">
        <child id="1068580123156" name="expression" index="3clFbG" />
      </concept>
      <concept id="1068580123136" name="jetbrains.mps.baseLanguage.structure.StatementList" flags="sn" stub="5293379017992965193" index="3clFbS">
        <child id="1068581517665" name="statement" index="3cqZAp" />
      </concept>
      <concept id="1204053956946" name="jetbrains.mps.baseLanguage.structure.IMethodCall" flags="ngI" index="1ndlxa">
        <reference id="1068499141037" name="baseMethodDeclaration" index="37wK5l" />
        <child id="1068499141038" name="actualArgument" index="37wK5m" />
      </concept>
    </language>
    <language id="3f4bc5f5-c6c1-4a28-8b10-c83066ffa4a1" name="jetbrains.mps.lang.constraints">
      <concept id="8966504967485224688" name="jetbrains.mps.lang.constraints.structure.ConstraintFunctionParameter_contextNode" flags="nn" index="2rP1CM" />
      <concept id="5564765827938091039" name="jetbrains.mps.lang.constraints.structure.ConstraintFunction_ReferentSearchScope_Scope" flags="ig" index="3dgokm" />
      <concept id="1213093968558" name="jetbrains.mps.lang.constraints.structure.ConceptConstraints" flags="ng" index="1M2fIO">
        <reference id="1213093996982" name="concept" index="1M2myG" />
        <child id="1213100494875" name="referent" index="1Mr941" />
      </concept>
      <concept id="1148687176410" name="jetbrains.mps.lang.constraints.structure.NodeReferentConstraint" flags="ng" index="1N5Pfh">
        <reference id="1148687202698" name="applicableLink" index="1N5Vy1" />
        <child id="1148687345559" name="searchScopeFactory" index="1N6uqs" />
      </concept>
    </language>
    <language id="7866978e-a0f0-4cc7-81bc-4d213d9375e1" name="jetbrains.mps.lang.smodel">
      <concept id="1177026924588" name="jetbrains.mps.lang.smodel.structure.RefConcept_Reference" flags="nn" index="chp4Y">
        <reference id="1177026940964" name="conceptDeclaration" index="cht4Q" />
      </concept>
      <concept id="1138411891628" name="jetbrains.mps.lang.smodel.structure.SNodeOperation" flags="nn" index="eCIE_">
        <child id="1144104376918" name="parameter" index="1xVPHs" />
      </concept>
      <concept id="1171305280644" name="jetbrains.mps.lang.smodel.structure.Node_GetDescendantsOperation" flags="nn" index="2Rf3mk" />
      <concept id="1171310072040" name="jetbrains.mps.lang.smodel.structure.Node_GetContainingRootOperation" flags="nn" index="2Rxl7S" />
      <concept id="1144101972840" name="jetbrains.mps.lang.smodel.structure.OperationParm_Concept" flags="ng" index="1xMEDy">
        <child id="1207343664468" name="conceptArgument" index="ri$Ld" />
      </concept>
    </language>
    <language id="ceab5195-25ea-4f22-9b92-103b95ca8c0c" name="jetbrains.mps.lang.core">
      <concept id="1133920641626" name="jetbrains.mps.lang.core.structure.BaseConcept" flags="ng" index="2VYdi">
        <property id="1193676396447" name="virtualPackage" index="3GE5qa" />
      </concept>
    </language>
  </registry>
  <node concept="1M2fIO" id="5K9kh5wJKA1">
    <property role="3GE5qa" value="intents" />
    <ref role="1M2myG" to="n9d2:5$ePKDHOLfG" resolve="Intent" />
    <node concept="1N5Pfh" id="5F6SwmEoa$P" role="1Mr941">
      <ref role="1N5Vy1" to="n9d2:5$ePKDHOLfJ" resolve="when" />
      <node concept="3dgokm" id="4wUzVH_CD6T" role="1N6uqs">
        <node concept="3clFbS" id="5t3sEG2Z92z" role="2VODD2">
          <node concept="3clFbF" id="6DE2Ziw$WD5" role="3cqZAp">
            <node concept="2YIFZM" id="4Ppznl$yCf" role="3clFbG">
              <ref role="37wK5l" to="o8zo:4IP40Bi3eAf" resolve="forNamedElements" />
              <ref role="1Pybhc" to="o8zo:4IP40Bi3e_R" resolve="ListScope" />
              <node concept="2OqwBi" id="2gEC$kNeTZ7" role="37wK5m">
                <node concept="2OqwBi" id="3FeUXLKdiey" role="2Oq$k0">
                  <node concept="2rP1CM" id="VT_LFA3HsZ" role="2Oq$k0" />
                  <node concept="2Rxl7S" id="KaP0YR9FyD" role="2OqNvi" />
                </node>
                <node concept="2Rf3mk" id="5LYd0CuqIxH" role="2OqNvi">
                  <node concept="1xMEDy" id="3Ezg_8WB7sX" role="1xVPHs">
                    <node concept="chp4Y" id="1nFMjhTz7g0" role="ri$Ld">
                      <ref role="cht4Q" to="n9d2:5$ePKDHOLfq" resolve="IMember" />
                    </node>
                  </node>
                </node>
              </node>
            </node>
          </node>
        </node>
      </node>
    </node>
  </node>
  <node concept="1M2fIO" id="43xkKxJ1lmn">
    <property role="3GE5qa" value="intents" />
    <ref role="1M2myG" to="n9d2:5$ePKDHOLfN" resolve="BoundParameter" />
    <node concept="1N5Pfh" id="3XN28VsyiA" role="1Mr941">
      <ref role="1N5Vy1" to="n9d2:5$ePKDHOLfO" resolve="field" />
      <node concept="3dgokm" id="4FI9kpxGpaL" role="1N6uqs">
        <node concept="3clFbS" id="3qxmmcKVok9" role="2VODD2">
          <node concept="3clFbF" id="38_XNcTvbYb" role="3cqZAp">
            <node concept="2YIFZM" id="4KWlLcYrA0h" role="3clFbG">
              <ref role="37wK5l" to="o8zo:4IP40Bi3eAf" resolve="forNamedElements" />
              <ref role="1Pybhc" to="o8zo:4IP40Bi3e_R" resolve="ListScope" />
              <node concept="2OqwBi" id="6juY4SiJPCK" role="37wK5m">
                <node concept="2OqwBi" id="6vrYqUrmYRq" role="2Oq$k0">
                  <node concept="2rP1CM" id="64Tmmk7Phzs" role="2Oq$k0" />
                  <node concept="2Rxl7S" id="33V9AqNJkds" role="2OqNvi" />
                </node>
                <node concept="2Rf3mk" id="5mHL7l$IitW" role="2OqNvi">
                  <node concept="1xMEDy" id="2W8lrJoZNsM" role="1xVPHs">
                    <node concept="chp4Y" id="5GLQ5QDdlsM" role="ri$Ld">
                      <ref role="cht4Q" to="n9d2:5$ePKDHOLfz" resolve="Field" />
                    </node>
                  </node>
                </node>
              </node>
            </node>
          </node>
        </node>
      </node>
    </node>
  </node>
  <node concept="1M2fIO" id="2FeAdbEDM0X">
    <property role="3GE5qa" value="intents" />
    <ref role="1M2myG" to="n9d2:5$ePKDHOLfP" resolve="InputParameter" />
    <node concept="1N5Pfh" id="39fVMnDuR5V" role="1Mr941">
      <ref role="1N5Vy1" to="n9d2:5$ePKDHOLgO" resolve="initial" />
      <node concept="3dgokm" id="23M$$lUHWF9" role="1N6uqs">
        <node concept="3clFbS" id="112jW5_w0$0" role="2VODD2">
          <node concept="3clFbF" id="4EXvJVUMLXv" role="3cqZAp">
            <node concept="2YIFZM" id="3q7rmz5lPCa" role="3clFbG">
              <ref role="37wK5l" to="o8zo:4IP40Bi3eAf" resolve="forNamedElements" />
              <ref role="1Pybhc" to="o8zo:4IP40Bi3e_R" resolve="ListScope" />
              <node concept="2OqwBi" id="4vzSVoauQM4" role="37wK5m">
                <node concept="2OqwBi" id="hdN3H7JMIM" role="2Oq$k0">
                  <node concept="2rP1CM" id="NsNsVJDYka" role="2Oq$k0" />
                  <node concept="2Rxl7S" id="43Yi$Pky4Gj" role="2OqNvi" />
                </node>
                <node concept="2Rf3mk" id="1nEvyAWXfzx" role="2OqNvi">
                  <node concept="1xMEDy" id="O4bqNQ_DIe" role="1xVPHs">
                    <node concept="chp4Y" id="67voKlcheK8" role="ri$Ld">
                      <ref role="cht4Q" to="n9d2:5$ePKDHOLfz" resolve="Field" />
                    </node>
                  </node>
                </node>
              </node>
            </node>
          </node>
        </node>
      </node>
    </node>
    <node concept="1N5Pfh" id="1cuH9JF7Vgh" role="1Mr941">
      <ref role="1N5Vy1" to="n9d2:5$ePKDHOLgP" resolve="choices" />
      <node concept="3dgokm" id="4bqeFZhOgT4" role="1N6uqs">
        <node concept="3clFbS" id="6HGgB1m22_N" role="2VODD2">
          <node concept="3clFbF" id="5TwgtbmXSSO" role="3cqZAp">
            <node concept="2YIFZM" id="4PjI0yXi3Ko" role="3clFbG">
              <ref role="37wK5l" to="o8zo:4IP40Bi3eAf" resolve="forNamedElements" />
              <ref role="1Pybhc" to="o8zo:4IP40Bi3e_R" resolve="ListScope" />
              <node concept="2OqwBi" id="1d3JNNNJlmI" role="37wK5m">
                <node concept="2OqwBi" id="1i7c_SE5yNt" role="2Oq$k0">
                  <node concept="2rP1CM" id="55GzjyC0hFT" role="2Oq$k0" />
                  <node concept="2Rxl7S" id="2J7SQGQhft5" role="2OqNvi" />
                </node>
                <node concept="2Rf3mk" id="7taAM_ckWDD" role="2OqNvi">
                  <node concept="1xMEDy" id="4YfSRROdKlE" role="1xVPHs">
                    <node concept="chp4Y" id="6Gft4qNgBFf" role="ri$Ld">
                      <ref role="cht4Q" to="n9d2:5$ePKDHOLfz" resolve="Field" />
                    </node>
                  </node>
                </node>
              </node>
            </node>
          </node>
        </node>
      </node>
    </node>
  </node>
</model>

