<?xml version="1.0" encoding="UTF-8"?>
<model ref="r:6f2c81b4-0d57-4a9e-93c8-b71e5a40d2f6(planish.surface.editor)">
  <persistence version="9" />
  <languages>
    <use id="18bc6592-03a6-4e29-a83a-7ff23bde13ba" name="jetbrains.mps.lang.editor" version="14" />
    <devkit ref="fbc25dd2-5da4-483a-8b19-70928e1b62d7(jetbrains.mps.devkit.general-purpose)" />
  </languages>
  <imports>
    <import index="n9d2" ref="r:e3b7a2d9-6c41-4e85-8f1a-5d92c07b64e8(planish.surface.structure)" implicit="true" />
    <import index="tpck" ref="r:00000000-0000-4000-0000-011c89590288(jetbrains.mps.lang.core.structure)" implicit="true" />
    <import index="tpco" ref="r:00000000-0000-4000-0000-011c89590284(jetbrains.mps.lang.core.editor)" implicit="true" />
  </imports>
  <registry>
    <language id="18bc6592-03a6-4e29-a83a-7ff23bde13ba" name="jetbrains.mps.lang.editor">
      <concept id="1071666914219" name="jetbrains.mps.lang.editor.structure.ConceptEditorDeclaration" flags="ig" index="24kQdi">
        <child id="1078153129734" name="inspectedCellModel" index="6VMZX" />
      </concept>
      <concept id="1140524381322" name="jetbrains.mps.lang.editor.structure.CellModel_ListWithRole" flags="ng" index="2czfm3">
        <property id="1140524450557" name="separatorText" index="2czwfO" />
        <child id="1140524464360" name="cellLayout" index="2czzBx" />
        <child id="1140524464359" name="emptyCellModel" index="2czzBI" />
      </concept>
      <concept id="1106270571710" name="jetbrains.mps.lang.editor.structure.CellLayout_Vertical" flags="nn" index="2iRkQZ" />
      <concept id="1237303669825" name="jetbrains.mps.lang.editor.structure.CellLayout_Indent" flags="nn" index="l2Vlx" />
      <concept id="1237307900041" name="jetbrains.mps.lang.editor.structure.IndentLayoutIndentStyleClassItem" flags="ln" index="lj46D" />
      <concept id="1237375020029" name="jetbrains.mps.lang.editor.structure.IndentLayoutNewLineChildrenStyleClassItem" flags="ln" index="pj6Ft" />
      <concept id="1237385578942" name="jetbrains.mps.lang.editor.structure.IndentLayoutOnNewLineStyleClassItem" flags="ln" index="pVoyu" />
      <concept id="1080736578640" name="jetbrains.mps.lang.editor.structure.BaseEditorComponent" flags="ig" index="2wURMF">
        <child id="1080736633877" name="cellModel" index="2wV5jI" />
      </concept>
      <concept id="1078939183254" name="jetbrains.mps.lang.editor.structure.CellModel_Component" flags="sg" stub="3162947552742194261" index="PMmxH">
        <reference id="1078939183255" name="editorComponent" index="PMmxG" />
      </concept>
      <concept id="1186403694788" name="jetbrains.mps.lang.editor.structure.ColorStyleClassItem" flags="ln" index="VaVBg">
        <property id="1186403713874" name="color" index="Vb096" />
      </concept>
      <concept id="1186403751766" name="jetbrains.mps.lang.editor.structure.FontStyleStyleClassItem" flags="ln" index="Vb9p2">
        <property id="1186403771423" name="style" index="Vbekb" />
      </concept>
      <concept id="1186404549998" name="jetbrains.mps.lang.editor.structure.ForegroundColorStyleClassItem" flags="ln" index="VechU" />
      <concept id="1186414536763" name="jetbrains.mps.lang.editor.structure.BooleanStyleSheetItem" flags="ln" index="VOi$J">
        <property id="1186414551515" name="flag" index="VOm3f" />
      </concept>
      <concept id="1186414860679" name="jetbrains.mps.lang.editor.structure.EditableStyleClassItem" flags="ln" index="VPxyj" />
      <concept id="1233758997495" name="jetbrains.mps.lang.editor.structure.PunctuationLeftStyleClassItem" flags="ln" index="11L4FC" />
      <concept id="1233759184865" name="jetbrains.mps.lang.editor.structure.PunctuationRightStyleClassItem" flags="ln" index="11LMrY" />
      <concept id="1088013125922" name="jetbrains.mps.lang.editor.structure.CellModel_RefCell" flags="sg" stub="730538219795941030" index="1iCGBv">
        <child id="1088186146602" name="editorComponent" index="1sWHZn" />
      </concept>
      <concept id="1088185857835" name="jetbrains.mps.lang.editor.structure.InlineEditorComponent" flags="ig" index="1sVBvm" />
      <concept id="1139848536355" name="jetbrains.mps.lang.editor.structure.CellModel_WithRole" flags="ng" index="1$h60E">
        <property id="1139852716018" name="noTargetText" index="1$x2rV" />
        <property id="1140017977771" name="readOnly" index="1Intyy" />
        <property id="1140114345053" name="allowEmptyText" index="1O74Pk" />
        <reference id="1140103550593" name="relationDeclaration" index="1NtTu8" />
      </concept>
      <concept id="1073389446423" name="jetbrains.mps.lang.editor.structure.CellModel_Collection" flags="sn" stub="3013115976261988961" index="3EZMnI">
        <child id="1106270802874" name="cellLayout" index="2iSdaV" />
        <child id="1073389446424" name="childCellModel" index="3EZMnx" />
      </concept>
      <concept id="1073389577006" name="jetbrains.mps.lang.editor.structure.CellModel_Constant" flags="sn" stub="3610246225209162225" index="3F0ifn">
        <property id="1082639509531" name="nullText" index="ilYzB" />
        <property id="1073389577007" name="text" index="3F0ifm" />
      </concept>
      <concept id="1073389658414" name="jetbrains.mps.lang.editor.structure.CellModel_Property" flags="sg" stub="730538219796134133" index="3F0A7n" />
      <concept id="1219418625346" name="jetbrains.mps.lang.editor.structure.IStyleContainer" flags="ngI" index="3F0Thp">
        <child id="1219418656006" name="styleItem" index="3F10Kt" />
      </concept>
      <concept id="1073389882823" name="jetbrains.mps.lang.editor.structure.CellModel_RefNode" flags="sg" stub="730538219795960754" index="3F1sOY" />
      <concept id="1073390211982" name="jetbrains.mps.lang.editor.structure.CellModel_RefNodeList" flags="sg" stub="2794558372793454595" index="3F2HdR" />
      <concept id="1166049232041" name="jetbrains.mps.lang.editor.structure.AbstractComponent" flags="ng" index="1XWOmA">
        <reference id="1166049300910" name="conceptDeclaration" index="1XX52x" />
      </concept>
    </language>
    <language id="ceab5195-25ea-4f22-9b92-103b95ca8c0c" name="jetbrains.mps.lang.core">
      <concept id="1133920641626" name="jetbrains.mps.lang.core.structure.BaseConcept" flags="ng" index="2VYdi">
        <property id="1193676396447" name="virtualPackage" index="3GE5qa" />
      </concept>
    </language>
  </registry>
  <node concept="24kQdi" id="3G5vMxv5U5o">
    <ref role="1XX52x" to="n9d2:5$ePKDHOLfh" resolve="Surface" />
    <node concept="3EZMnI" id="5sllX8WxDqh" role="2wV5jI">
      <node concept="3F0ifn" id="2WqTIprFYxW" role="3EZMnx">
        <property role="3F0ifm" value="surface" />
        <node concept="VechU" id="7hgHmsdFr9k" role="3F10Kt">
          <property role="Vb096" value="g1_eI4o/darkBlue" />
        </node>
        <node concept="Vb9p2" id="2I3PkIGf0RJ" role="3F10Kt">
          <property role="Vbekb" value="g1_k_vY/BOLD" />
        </node>
      </node>
      <node concept="3F0A7n" id="6$9Cjammmum" role="3EZMnx">
        <ref role="1NtTu8" to="tpck:h0TrG11" resolve="name" />
      </node>
      <node concept="3F0ifn" id="XkH35Ynf_b" role="3EZMnx">
        <property role="3F0ifm" value="&quot;" />
        <node concept="11LMrY" id="7w4GP3INLNT" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="3F0A7n" id="3zsOZ3PyP9B" role="3EZMnx">
        <ref role="1NtTu8" to="n9d2:5$ePKDHOLfj" resolve="title" />
      </node>
      <node concept="3F0ifn" id="5vQ1gpIGvBf" role="3EZMnx">
        <property role="3F0ifm" value="&quot;" />
        <node concept="11L4FC" id="1TJ0C0zEI7B" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="3F2HdR" id="1on1io6yOo0" role="3EZMnx">
        <ref role="1NtTu8" to="n9d2:5$ePKDHOLfl" resolve="sections" />
        <node concept="l2Vlx" id="24_3WrFtXjC" role="2czzBx" />
        <node concept="3F0ifn" id="53tLMR2Tbll" role="2czzBI">
          <property role="ilYzB" value="&lt;sections&gt;" />
          <node concept="VPxyj" id="4_mz5MiSS2J" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
        <node concept="pj6Ft" id="67KLVSOXOYt" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
        <node concept="pVoyu" id="7E3IFZcgb6r" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
        <node concept="lj46D" id="59Rr6h9$qnc" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="l2Vlx" id="5XTOox2pB3Q" role="2iSdaV" />
    </node>
    <node concept="3EZMnI" id="2YIAUZBr_So" role="6VMZX">
      <node concept="3EZMnI" id="4y4$IKdCiG2" role="3EZMnx">
        <node concept="3F0ifn" id="RK_xrguLck" role="3EZMnx">
          <property role="3F0ifm" value="meaning" />
          <node concept="VechU" id="4ki4Yw0tEdM" role="3F10Kt">
            <property role="Vb096" value="g1_eI4o/darkBlue" />
          </node>
          <node concept="Vb9p2" id="1maohbK$LQ_" role="3F10Kt">
            <property role="Vbekb" value="g1_k_vY/BOLD" />
          </node>
        </node>
        <node concept="3F0ifn" id="eMM6BCZOz5" role="3EZMnx">
          <property role="3F0ifm" value=":" />
          <node concept="11L4FC" id="5LWCqQTMAgj" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
        <node concept="3F0A7n" id="7lVPdYMh$Jn" role="3EZMnx">
          <property role="1O74Pk" value="true" />
          <property role="1$x2rV" value="&lt;meaning&gt;" />
          <ref role="1NtTu8" to="n9d2:5$ePKDHOLfk" resolve="meaning" />
        </node>
        <node concept="l2Vlx" id="6vRou9k39oT" role="2iSdaV" />
      </node>
      <node concept="2iRkQZ" id="6YsEwjfDU06" role="2iSdaV" />
    </node>
  </node>
  <node concept="24kQdi" id="2p0yOwBGE2b">
    <ref role="1XX52x" to="n9d2:5$ePKDHOLft" resolve="Section" />
    <node concept="3EZMnI" id="5IPBzwom0kC" role="2wV5jI">
      <node concept="3F0ifn" id="4r1XTQSSBZw" role="3EZMnx">
        <property role="3F0ifm" value="section" />
        <node concept="VechU" id="6MqpNMNJc8d" role="3F10Kt">
          <property role="Vb096" value="g1_eI4o/darkBlue" />
        </node>
        <node concept="Vb9p2" id="7Vt59jED7jT" role="3F10Kt">
          <property role="Vbekb" value="g1_k_vY/BOLD" />
        </node>
      </node>
      <node concept="3F0A7n" id="1MmNJ0jyBA0" role="3EZMnx">
        <ref role="1NtTu8" to="tpck:h0TrG11" resolve="name" />
      </node>
      <node concept="3F0ifn" id="4iR8XebmWHP" role="3EZMnx">
        <property role="3F0ifm" value="&quot;" />
        <node concept="11LMrY" id="15RKUHs8D5V" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="3F0A7n" id="4FHcIuYln_4" role="3EZMnx">
        <property role="1O74Pk" value="true" />
        <property role="1$x2rV" value="&lt;label&gt;" />
        <ref role="1NtTu8" to="n9d2:5$ePKDHOLfo" resolve="label" />
      </node>
      <node concept="3F0ifn" id="3LkLlb2zX8U" role="3EZMnx">
        <property role="3F0ifm" value="&quot;" />
        <node concept="11L4FC" id="2jPQSCMox9s" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="3F0ifn" id="7QMmsTil4hm" role="3EZMnx">
        <property role="3F0ifm" value="collection" />
        <node concept="VechU" id="596F5X8lKkA" role="3F10Kt">
          <property role="Vb096" value="g1_eI4o/darkBlue" />
        </node>
        <node concept="Vb9p2" id="2PYGCZONvHM" role="3F10Kt">
          <property role="Vbekb" value="g1_k_vY/BOLD" />
        </node>
      </node>
      <node concept="3F0ifn" id="53KpNxglXT3" role="3EZMnx">
        <property role="3F0ifm" value=":" />
        <node concept="11L4FC" id="1CJpNpP2faY" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="3F0A7n" id="8vaD$CpLs1" role="3EZMnx">
        <ref role="1NtTu8" to="n9d2:5$ePKDHOLfv" resolve="collection" />
      </node>
      <node concept="3F2HdR" id="7eqFGTebeS0" role="3EZMnx">
        <ref role="1NtTu8" to="n9d2:5$ePKDHOLfw" resolve="fields" />
        <node concept="l2Vlx" id="2A6OcA42pS0" role="2czzBx" />
        <node concept="3F0ifn" id="2aDJQYDyGMr" role="2czzBI">
          <property role="ilYzB" value="&lt;fields&gt;" />
          <node concept="VPxyj" id="7tFlSXcHo9l" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
        <node concept="pj6Ft" id="7rdUGW8HZki" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
        <node concept="pVoyu" id="1DdGwbLb6wQ" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
        <node concept="lj46D" id="3YSyRbsskgS" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="3F2HdR" id="5usm8YLSyfv" role="3EZMnx">
        <ref role="1NtTu8" to="n9d2:5$ePKDHOLfx" resolve="sections" />
        <node concept="l2Vlx" id="5CpSRYRYbT$" role="2czzBx" />
        <node concept="3F0ifn" id="35Dy4WRX1F_" role="2czzBI">
          <property role="ilYzB" value="&lt;sections&gt;" />
          <node concept="VPxyj" id="2J9tVbR0qaM" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
        <node concept="pj6Ft" id="5QkeG5KcBPk" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
        <node concept="pVoyu" id="CN4FzC$lbI" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
        <node concept="lj46D" id="5nVPMilmuxL" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="3F2HdR" id="7QVydTVFO8v" role="3EZMnx">
        <ref role="1NtTu8" to="n9d2:5$ePKDHOLfy" resolve="intents" />
        <node concept="l2Vlx" id="3crcHaOWrdC" role="2czzBx" />
        <node concept="3F0ifn" id="4fmUk02S7NI" role="2czzBI">
          <property role="ilYzB" value="&lt;intents&gt;" />
          <node concept="VPxyj" id="5Gw_M6hSedP" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
        <node concept="pj6Ft" id="3OVIaGuFxZ6" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
        <node concept="pVoyu" id="7CmWhj8KqV_" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
        <node concept="lj46D" id="4CM7q$_Cf$u" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="l2Vlx" id="3D$PAB419Vv" role="2iSdaV" />
    </node>
    <node concept="3EZMnI" id="JM8LabtbRy" role="6VMZX">
      <node concept="3EZMnI" id="5xPV1QNscVx" role="3EZMnx">
        <node concept="3F0ifn" id="gTd0zfLhzb" role="3EZMnx">
          <property role="3F0ifm" value="meaning" />
          <node concept="VechU" id="3uxD27i9xeD" role="3F10Kt">
            <property role="Vb096" value="g1_eI4o/darkBlue" />
          </node>
          <node concept="Vb9p2" id="5r6N$OPvNkP" role="3F10Kt">
            <property role="Vbekb" value="g1_k_vY/BOLD" />
          </node>
        </node>
        <node concept="3F0ifn" id="4OGhXCb3q1u" role="3EZMnx">
          <property role="3F0ifm" value=":" />
          <node concept="11L4FC" id="1scX3TinAik" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
        <node concept="3F0A7n" id="1Sepps3iY7d" role="3EZMnx">
          <property role="1O74Pk" value="true" />
          <property role="1$x2rV" value="&lt;meaning&gt;" />
          <ref role="1NtTu8" to="n9d2:5$ePKDHOLfp" resolve="meaning" />
        </node>
        <node concept="l2Vlx" id="7scCw6nCy5I" role="2iSdaV" />
      </node>
      <node concept="3EZMnI" id="RIdTd9PFrI" role="3EZMnx">
        <node concept="3F0ifn" id="7mlzdAd4oAj" role="3EZMnx">
          <property role="3F0ifm" value="empty" />
          <node concept="VechU" id="4VMnvxVa71x" role="3F10Kt">
            <property role="Vb096" value="g1_eI4o/darkBlue" />
          </node>
          <node concept="Vb9p2" id="13LPWMpcIlG" role="3F10Kt">
            <property role="Vbekb" value="g1_k_vY/BOLD" />
          </node>
        </node>
        <node concept="3F0ifn" id="2ZcDWGy0jg" role="3EZMnx">
          <property role="3F0ifm" value=":" />
          <node concept="11L4FC" id="75b_nd63sMX" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
        <node concept="3F0A7n" id="3OksNf6hmtm" role="3EZMnx">
          <property role="1O74Pk" value="true" />
          <property role="1$x2rV" value="&lt;empty&gt;" />
          <ref role="1NtTu8" to="n9d2:5$ePKDHOLfs" resolve="empty" />
        </node>
        <node concept="l2Vlx" id="6uLZ_VTEk2p" role="2iSdaV" />
      </node>
      <node concept="3EZMnI" id="3nmnZIHenSL" role="3EZMnx">
        <node concept="3F0ifn" id="3i0EC3yYtHt" role="3EZMnx">
          <property role="3F0ifm" value="table" />
          <node concept="VechU" id="7HntL8jD67H" role="3F10Kt">
            <property role="Vb096" value="g1_eI4o/darkBlue" />
          </node>
          <node concept="Vb9p2" id="xNG9ULZRky" role="3F10Kt">
            <property role="Vbekb" value="g1_k_vY/BOLD" />
          </node>
        </node>
        <node concept="3F0ifn" id="6lf8ZE7pw7O" role="3EZMnx">
          <property role="3F0ifm" value=":" />
          <node concept="11L4FC" id="79leWVEy5VJ" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
        <node concept="3F0A7n" id="6yTEPAZxROO" role="3EZMnx">
          <property role="1O74Pk" value="true" />
          <property role="1$x2rV" value="&lt;table&gt;" />
          <ref role="1NtTu8" to="n9d2:5$ePKDHOLgH" resolve="table" />
        </node>
        <node concept="l2Vlx" id="GY0XMps$JZ" role="2iSdaV" />
      </node>
      <node concept="2iRkQZ" id="28SrHFLxPqi" role="2iSdaV" />
    </node>
  </node>
  <node concept="24kQdi" id="7kobpz8$v$1">
    <ref role="1XX52x" to="n9d2:5$ePKDHOLfz" resolve="Field" />
    <node concept="3EZMnI" id="101vKJAInea" role="2wV5jI">
      <node concept="3F0A7n" id="iUwDv1La6O" role="3EZMnx">
        <ref role="1NtTu8" to="tpck:h0TrG11" resolve="name" />
      </node>
      <node concept="3F0ifn" id="33JThRxcVec" role="3EZMnx">
        <property role="3F0ifm" value="&quot;" />
        <node concept="11LMrY" id="1_JkN9wvBYK" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="3F0A7n" id="5twJk4m2pyZ" role="3EZMnx">
        <property role="1O74Pk" value="true" />
        <property role="1$x2rV" value="&lt;label&gt;" />
        <ref role="1NtTu8" to="n9d2:5$ePKDHOLfo" resolve="label" />
      </node>
      <node concept="3F0ifn" id="2FPsV6gAsnl" role="3EZMnx">
        <property role="3F0ifm" value="&quot;" />
        <node concept="11L4FC" id="3FofsnrRASN" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="3F0A7n" id="2NEyoscVRPb" role="3EZMnx">
        <ref role="1NtTu8" to="n9d2:5$ePKDHOLf_" resolve="role" />
      </node>
      <node concept="3F0ifn" id="l9_z6seY0v" role="3EZMnx">
        <property role="3F0ifm" value=":" />
        <node concept="11L4FC" id="2yUN4wOsQVg" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="3F1sOY" id="3XDoFi3MhYV" role="3EZMnx">
        <ref role="1NtTu8" to="n9d2:5$ePKDHOLfA" resolve="type" />
      </node>
      <node concept="l2Vlx" id="2B6Ci4ts4ca" role="2iSdaV" />
    </node>
    <node concept="3EZMnI" id="DtYqVh5heI" role="6VMZX">
      <node concept="3EZMnI" id="1m2dhKWSRVg" role="3EZMnx">
        <node concept="3F0ifn" id="7RUjgEIwIJm" role="3EZMnx">
          <property role="3F0ifm" value="meaning" />
          <node concept="VechU" id="2WOVWLnElYZ" role="3F10Kt">
            <property role="Vb096" value="g1_eI4o/darkBlue" />
          </node>
          <node concept="Vb9p2" id="3YKNtwe8UNq" role="3F10Kt">
            <property role="Vbekb" value="g1_k_vY/BOLD" />
          </node>
        </node>
        <node concept="3F0ifn" id="31WV6CvtFaE" role="3EZMnx">
          <property role="3F0ifm" value=":" />
          <node concept="11L4FC" id="5XoLQwSByMH" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
        <node concept="3F0A7n" id="2LJ96xyl8IY" role="3EZMnx">
          <property role="1O74Pk" value="true" />
          <property role="1$x2rV" value="&lt;meaning&gt;" />
          <ref role="1NtTu8" to="n9d2:5$ePKDHOLfp" resolve="meaning" />
        </node>
        <node concept="l2Vlx" id="5425GhnXnBq" role="2iSdaV" />
      </node>
      <node concept="3EZMnI" id="4eGu0tLdtjF" role="3EZMnx">
        <node concept="3F0ifn" id="6g5$EouL2_s" role="3EZMnx">
          <property role="3F0ifm" value="empty" />
          <node concept="VechU" id="nv8otr4jwO" role="3F10Kt">
            <property role="Vb096" value="g1_eI4o/darkBlue" />
          </node>
          <node concept="Vb9p2" id="7dhPk3yyDRp" role="3F10Kt">
            <property role="Vbekb" value="g1_k_vY/BOLD" />
          </node>
        </node>
        <node concept="3F0ifn" id="47rVUrh71n" role="3EZMnx">
          <property role="3F0ifm" value=":" />
          <node concept="11L4FC" id="56tgN9HdeDc" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
        <node concept="3F0A7n" id="5gbcgIuJokN" role="3EZMnx">
          <property role="1O74Pk" value="true" />
          <property role="1$x2rV" value="&lt;empty&gt;" />
          <ref role="1NtTu8" to="n9d2:5$ePKDHOLfs" resolve="empty" />
        </node>
        <node concept="l2Vlx" id="6m2pdXo1OpX" role="2iSdaV" />
      </node>
      <node concept="3EZMnI" id="3W2ChvCj6NF" role="3EZMnx">
        <node concept="3F0ifn" id="55t$Nlz7Etn" role="3EZMnx">
          <property role="3F0ifm" value="format" />
          <node concept="VechU" id="3Klx1_yoAoc" role="3F10Kt">
            <property role="Vb096" value="g1_eI4o/darkBlue" />
          </node>
          <node concept="Vb9p2" id="5GZb2OeW0W_" role="3F10Kt">
            <property role="Vbekb" value="g1_k_vY/BOLD" />
          </node>
        </node>
        <node concept="3F0ifn" id="48Aopwc_rgf" role="3EZMnx">
          <property role="3F0ifm" value=":" />
          <node concept="11L4FC" id="4IaoWA26$gT" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
        <node concept="3F0A7n" id="7IBqtej3wpQ" role="3EZMnx">
          <property role="1O74Pk" value="true" />
          <property role="1$x2rV" value="&lt;format&gt;" />
          <ref role="1NtTu8" to="n9d2:5$ePKDHOLgS" resolve="format" />
        </node>
        <node concept="l2Vlx" id="6$IYDlAUJGl" role="2iSdaV" />
      </node>
      <node concept="3EZMnI" id="419hcHstCNK" role="3EZMnx">
        <node concept="3F0ifn" id="3f3l7pVhvl2" role="3EZMnx">
          <property role="3F0ifm" value="unit" />
          <node concept="VechU" id="34nh7kWZYYg" role="3F10Kt">
            <property role="Vb096" value="g1_eI4o/darkBlue" />
          </node>
          <node concept="Vb9p2" id="3OAt4TNs8jz" role="3F10Kt">
            <property role="Vbekb" value="g1_k_vY/BOLD" />
          </node>
        </node>
        <node concept="3F0ifn" id="5pYHkl0aLCh" role="3EZMnx">
          <property role="3F0ifm" value=":" />
          <node concept="11L4FC" id="5vYfCidWXtp" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
        <node concept="3F0A7n" id="2Y8QLaJiwRE" role="3EZMnx">
          <property role="1O74Pk" value="true" />
          <property role="1$x2rV" value="&lt;unit&gt;" />
          <ref role="1NtTu8" to="n9d2:5$ePKDHOLgT" resolve="unit" />
        </node>
        <node concept="l2Vlx" id="d4kR7W90vX" role="2iSdaV" />
      </node>
      <node concept="3EZMnI" id="6Jk_bYGhsu5" role="3EZMnx">
        <node concept="3F0ifn" id="DU3vW2rqnw" role="3EZMnx">
          <property role="3F0ifm" value="decimals" />
          <node concept="VechU" id="2GZHYnIIYlv" role="3F10Kt">
            <property role="Vb096" value="g1_eI4o/darkBlue" />
          </node>
          <node concept="Vb9p2" id="4kX1306L8$v" role="3F10Kt">
            <property role="Vbekb" value="g1_k_vY/BOLD" />
          </node>
        </node>
        <node concept="3F0ifn" id="2B3Yiwo1CKS" role="3EZMnx">
          <property role="3F0ifm" value=":" />
          <node concept="11L4FC" id="7FYqO8prt57" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
        <node concept="3F0A7n" id="6i8hXDo8yP$" role="3EZMnx">
          <property role="1O74Pk" value="true" />
          <property role="1$x2rV" value="&lt;decimals&gt;" />
          <ref role="1NtTu8" to="n9d2:5$ePKDHOLgU" resolve="decimals" />
        </node>
        <node concept="l2Vlx" id="2qImC6Mt$nL" role="2iSdaV" />
      </node>
      <node concept="3EZMnI" id="3MtMsHGhbG" role="3EZMnx">
        <node concept="3F0ifn" id="33GnHtWLc4x" role="3EZMnx">
          <property role="3F0ifm" value="cases" />
          <node concept="VechU" id="7jC4fX1PqVl" role="3F10Kt">
            <property role="Vb096" value="g1_eI4o/darkBlue" />
          </node>
          <node concept="Vb9p2" id="7DlttVUgPf9" role="3F10Kt">
            <property role="Vbekb" value="g1_k_vY/BOLD" />
          </node>
        </node>
        <node concept="3F0ifn" id="6a7AMUDxwCg" role="3EZMnx">
          <property role="3F0ifm" value=":" />
          <node concept="11L4FC" id="ujlsdKniLs" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
        <node concept="3F2HdR" id="2CRiPPv877_" role="3EZMnx">
          <ref role="1NtTu8" to="n9d2:5$ePKDHOLgV" resolve="cases" />
          <node concept="l2Vlx" id="5k0krTh2iNf" role="2czzBx" />
          <node concept="3F0ifn" id="w7haNtlvP2" role="2czzBI">
            <property role="ilYzB" value="&lt;cases&gt;" />
            <node concept="VPxyj" id="3mzgt6X6yW4" role="3F10Kt">
              <property role="VOm3f" value="true" />
            </node>
          </node>
          <node concept="pj6Ft" id="4J8LKwsHKEq" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
          <node concept="pVoyu" id="7nyAdtQBDjh" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
          <node concept="lj46D" id="1$SnfKr8d4p" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
        <node concept="l2Vlx" id="7a9z4G_GfrZ" role="2iSdaV" />
      </node>
      <node concept="2iRkQZ" id="1w7zp$K47Cc" role="2iSdaV" />
    </node>
  </node>
  <node concept="24kQdi" id="7W0_D8bWymh">
    <property role="3GE5qa" value="intents" />
    <ref role="1XX52x" to="n9d2:5$ePKDHOLfG" resolve="Intent" />
    <node concept="3EZMnI" id="nmBokGZXN$" role="2wV5jI">
      <node concept="3F0ifn" id="3JE2vpoQ7g1" role="3EZMnx">
        <property role="3F0ifm" value="intent" />
        <node concept="VechU" id="7U4u7HrFP_C" role="3F10Kt">
          <property role="Vb096" value="g1_eI4o/darkBlue" />
        </node>
        <node concept="Vb9p2" id="6o6kzP$jvl1" role="3F10Kt">
          <property role="Vbekb" value="g1_k_vY/BOLD" />
        </node>
      </node>
      <node concept="3F0A7n" id="3dYBC5KQSF7" role="3EZMnx">
        <ref role="1NtTu8" to="tpck:h0TrG11" resolve="name" />
      </node>
      <node concept="3F0ifn" id="2N_kdq_j8X5" role="3EZMnx">
        <property role="3F0ifm" value="&quot;" />
        <node concept="11LMrY" id="5mr9d15CLW1" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="3F0A7n" id="6K2BZVAatks" role="3EZMnx">
        <ref role="1NtTu8" to="n9d2:5$ePKDHOLfo" resolve="label" />
      </node>
      <node concept="3F0ifn" id="7TVWOEhbhx0" role="3EZMnx">
        <property role="3F0ifm" value="&quot;" />
        <node concept="11L4FC" id="1u_1lrcVql0" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="3F0ifn" id="1UWos3NmkEg" role="3EZMnx">
        <property role="3F0ifm" value="when" />
        <node concept="VechU" id="3CdnHhcxj__" role="3F10Kt">
          <property role="Vb096" value="g1_eI4o/darkBlue" />
        </node>
        <node concept="Vb9p2" id="7LCa8a6a_KY" role="3F10Kt">
          <property role="Vbekb" value="g1_k_vY/BOLD" />
        </node>
      </node>
      <node concept="1iCGBv" id="6UwwDwXBL_h" role="3EZMnx">
        <property role="1$x2rV" value="&lt;when&gt;" />
        <ref role="1NtTu8" to="n9d2:5$ePKDHOLfJ" resolve="when" />
        <node concept="1sVBvm" id="nDzUlhg_8C" role="1sWHZn">
          <node concept="3F0A7n" id="2ZGVs8o0cpx" role="2wV5jI">
            <property role="1Intyy" value="true" />
            <ref role="1NtTu8" to="tpck:h0TrG11" resolve="name" />
          </node>
        </node>
      </node>
      <node concept="3F0ifn" id="2tOGwbusiz2" role="3EZMnx">
        <property role="3F0ifm" value="is" />
        <node concept="VechU" id="fkxJuC0IAv" role="3F10Kt">
          <property role="Vb096" value="g1_eI4o/darkBlue" />
        </node>
        <node concept="Vb9p2" id="2W6Db0XTWCX" role="3F10Kt">
          <property role="Vbekb" value="g1_k_vY/BOLD" />
        </node>
      </node>
      <node concept="3F2HdR" id="2EmebF0AlMN" role="3EZMnx">
        <property role="2czwfO" value="," />
        <ref role="1NtTu8" to="n9d2:5$ePKDHOLgK" resolve="is" />
        <node concept="l2Vlx" id="61wpFmQ3oyC" role="2czzBx" />
        <node concept="3F0ifn" id="JxKOkdIqmA" role="2czzBI">
          <property role="ilYzB" value="&lt;is&gt;" />
          <node concept="VPxyj" id="1ZC5x4An0YE" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
      </node>
      <node concept="3F0ifn" id="k$1wYt65F6" role="3EZMnx">
        <property role="3F0ifm" value="calls" />
        <node concept="VechU" id="2IZOTdj0fLm" role="3F10Kt">
          <property role="Vb096" value="g1_eI4o/darkBlue" />
        </node>
        <node concept="Vb9p2" id="3Io0TaMFHtB" role="3F10Kt">
          <property role="Vbekb" value="g1_k_vY/BOLD" />
        </node>
        <node concept="pVoyu" id="6dVqFJfYwy7" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
        <node concept="lj46D" id="6WWu6a3tOCQ" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="3F0A7n" id="1l5AZtdnhgS" role="3EZMnx">
        <ref role="1NtTu8" to="n9d2:5$ePKDHOLfI" resolve="call" />
      </node>
      <node concept="3F2HdR" id="1EnfWGkjjVH" role="3EZMnx">
        <ref role="1NtTu8" to="n9d2:5$ePKDHOLfK" resolve="context" />
        <node concept="l2Vlx" id="1Eab07EZ4wo" role="2czzBx" />
        <node concept="3F0ifn" id="UVmFFaAo9f" role="2czzBI">
          <property role="ilYzB" value="&lt;context&gt;" />
          <node concept="VPxyj" id="30pkVUcPYNf" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
        <node concept="pj6Ft" id="2eD0UUIGQiY" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
        <node concept="pVoyu" id="5LKPgv_dqe3" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
        <node concept="lj46D" id="1jlbLm0_Gb8" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="l2Vlx" id="7WR_buF7a_E" role="2iSdaV" />
    </node>
    <node concept="3EZMnI" id="2mKQEkwXnrr" role="6VMZX">
      <node concept="3EZMnI" id="4s4H3y8JouV" role="3EZMnx">
        <node concept="3F0ifn" id="sJIvtQ_3Me" role="3EZMnx">
          <property role="3F0ifm" value="meaning" />
          <node concept="VechU" id="jOgMgQ7$98" role="3F10Kt">
            <property role="Vb096" value="g1_eI4o/darkBlue" />
          </node>
          <node concept="Vb9p2" id="7zkMFktRl_p" role="3F10Kt">
            <property role="Vbekb" value="g1_k_vY/BOLD" />
          </node>
        </node>
        <node concept="3F0ifn" id="797qR_B1qMB" role="3EZMnx">
          <property role="3F0ifm" value=":" />
          <node concept="11L4FC" id="7CM_EpUbSQ6" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
        <node concept="3F0A7n" id="2ZKW_TOLX_0" role="3EZMnx">
          <property role="1O74Pk" value="true" />
          <property role="1$x2rV" value="&lt;meaning&gt;" />
          <ref role="1NtTu8" to="n9d2:5$ePKDHOLfp" resolve="meaning" />
        </node>
        <node concept="l2Vlx" id="6txrvoR4qnb" role="2iSdaV" />
      </node>
      <node concept="3EZMnI" id="1M1zr$oH1t2" role="3EZMnx">
        <node concept="3F0ifn" id="1VbcTIMVPeH" role="3EZMnx">
          <property role="3F0ifm" value="confirm" />
          <node concept="VechU" id="5gTkpYR4D$1" role="3F10Kt">
            <property role="Vb096" value="g1_eI4o/darkBlue" />
          </node>
          <node concept="Vb9p2" id="4BLKL23cT0v" role="3F10Kt">
            <property role="Vbekb" value="g1_k_vY/BOLD" />
          </node>
        </node>
        <node concept="3F0ifn" id="7kEcWzKTEZ8" role="3EZMnx">
          <property role="3F0ifm" value=":" />
          <node concept="11L4FC" id="3De62ne0VIk" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
        <node concept="3F0A7n" id="4NCyx1sbPPn" role="3EZMnx">
          <property role="1O74Pk" value="true" />
          <property role="1$x2rV" value="&lt;confirm&gt;" />
          <ref role="1NtTu8" to="n9d2:5$ePKDHOLgJ" resolve="confirm" />
        </node>
        <node concept="l2Vlx" id="32UmBbrcXZg" role="2iSdaV" />
      </node>
      <node concept="2iRkQZ" id="4gJDBj0eAc7" role="2iSdaV" />
    </node>
  </node>
  <node concept="24kQdi" id="5jOaqODrGQ4">
    <property role="3GE5qa" value="intents" />
    <ref role="1XX52x" to="n9d2:5$ePKDHOLfN" resolve="BoundParameter" />
    <node concept="3EZMnI" id="1T9DOMLskXa" role="2wV5jI">
      <node concept="3F0ifn" id="1OToxA6154p" role="3EZMnx">
        <property role="3F0ifm" value="bound" />
        <node concept="VechU" id="7EJ0aVypYNx" role="3F10Kt">
          <property role="Vb096" value="g1_eI4o/darkBlue" />
        </node>
        <node concept="Vb9p2" id="1bOOiDBr6ND" role="3F10Kt">
          <property role="Vbekb" value="g1_k_vY/BOLD" />
        </node>
      </node>
      <node concept="3F0A7n" id="7mVDjYjqkJp" role="3EZMnx">
        <ref role="1NtTu8" to="tpck:h0TrG11" resolve="name" />
      </node>
      <node concept="3F0ifn" id="3N4FVaQ2GCL" role="3EZMnx">
        <property role="3F0ifm" value="=" />
      </node>
      <node concept="1iCGBv" id="76AdAh5WkLl" role="3EZMnx">
        <ref role="1NtTu8" to="n9d2:5$ePKDHOLfO" resolve="field" />
        <node concept="1sVBvm" id="6bub2dkSYSe" role="1sWHZn">
          <node concept="3F0A7n" id="4xVf2tOd1Qg" role="2wV5jI">
            <property role="1Intyy" value="true" />
            <ref role="1NtTu8" to="tpck:h0TrG11" resolve="name" />
          </node>
        </node>
      </node>
      <node concept="l2Vlx" id="4Musi8AMG1p" role="2iSdaV" />
    </node>
    <node concept="3EZMnI" id="z5uy3Nhswn" role="6VMZX">
      <node concept="3EZMnI" id="5xvsYgHfg8n" role="3EZMnx">
        <node concept="3F0ifn" id="2fZlM5ruKtw" role="3EZMnx">
          <property role="3F0ifm" value="label" />
          <node concept="VechU" id="69V0nP1Pcvc" role="3F10Kt">
            <property role="Vb096" value="g1_eI4o/darkBlue" />
          </node>
          <node concept="Vb9p2" id="7urR3nAGt8D" role="3F10Kt">
            <property role="Vbekb" value="g1_k_vY/BOLD" />
          </node>
        </node>
        <node concept="3F0ifn" id="1XgWKoWPtg4" role="3EZMnx">
          <property role="3F0ifm" value=":" />
          <node concept="11L4FC" id="5c1Pzh1gWKX" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
        <node concept="3F0A7n" id="5cvJVr4POkg" role="3EZMnx">
          <property role="1O74Pk" value="true" />
          <property role="1$x2rV" value="&lt;label&gt;" />
          <ref role="1NtTu8" to="n9d2:5$ePKDHOLfo" resolve="label" />
        </node>
        <node concept="l2Vlx" id="7Jo7hDiwFKz" role="2iSdaV" />
      </node>
      <node concept="3EZMnI" id="48YGtkTrUyZ" role="3EZMnx">
        <node concept="3F0ifn" id="5VI4IpKi10C" role="3EZMnx">
          <property role="3F0ifm" value="meaning" />
          <node concept="VechU" id="5xmMwkb8Q$F" role="3F10Kt">
            <property role="Vb096" value="g1_eI4o/darkBlue" />
          </node>
          <node concept="Vb9p2" id="1smyjymMZju" role="3F10Kt">
            <property role="Vbekb" value="g1_k_vY/BOLD" />
          </node>
        </node>
        <node concept="3F0ifn" id="7HajQiQXZeW" role="3EZMnx">
          <property role="3F0ifm" value=":" />
          <node concept="11L4FC" id="6SAVVr2tEWM" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
        <node concept="3F0A7n" id="2rZWiNnkRSf" role="3EZMnx">
          <property role="1O74Pk" value="true" />
          <property role="1$x2rV" value="&lt;meaning&gt;" />
          <ref role="1NtTu8" to="n9d2:5$ePKDHOLfp" resolve="meaning" />
        </node>
        <node concept="l2Vlx" id="5Hpy4cQB1VN" role="2iSdaV" />
      </node>
      <node concept="2iRkQZ" id="4ptSKjFYwTu" role="2iSdaV" />
    </node>
  </node>
  <node concept="24kQdi" id="6j2a17RtKTR">
    <property role="3GE5qa" value="intents" />
    <ref role="1XX52x" to="n9d2:5$ePKDHOLfP" resolve="InputParameter" />
    <node concept="3EZMnI" id="6hcHbW3gDPf" role="2wV5jI">
      <node concept="3F0ifn" id="3XYttr6hGjO" role="3EZMnx">
        <property role="3F0ifm" value="input" />
        <node concept="VechU" id="2OSzKnHEWbY" role="3F10Kt">
          <property role="Vb096" value="g1_eI4o/darkBlue" />
        </node>
        <node concept="Vb9p2" id="6uo7BWc5ClE" role="3F10Kt">
          <property role="Vbekb" value="g1_k_vY/BOLD" />
        </node>
      </node>
      <node concept="3F0A7n" id="5yfCNwMKJi2" role="3EZMnx">
        <ref role="1NtTu8" to="tpck:h0TrG11" resolve="name" />
      </node>
      <node concept="3F0ifn" id="s3PGdJSC9p" role="3EZMnx">
        <property role="3F0ifm" value="&quot;" />
        <node concept="11LMrY" id="1RF$OqPnc8F" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="3F0A7n" id="4QmCNpD25KI" role="3EZMnx">
        <property role="1O74Pk" value="true" />
        <property role="1$x2rV" value="&lt;label&gt;" />
        <ref role="1NtTu8" to="n9d2:5$ePKDHOLfo" resolve="label" />
      </node>
      <node concept="3F0ifn" id="7lADNZnPxZk" role="3EZMnx">
        <property role="3F0ifm" value="&quot;" />
        <node concept="11L4FC" id="5J4vX7qgypv" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
        <node concept="11LMrY" id="4cKW1RqkFUc" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="3F0ifn" id="6220mnHAPPH" role="3EZMnx">
        <property role="3F0ifm" value=":" />
        <node concept="11L4FC" id="5hGW6agxbJA" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="3F1sOY" id="399cYjsgL4D" role="3EZMnx">
        <ref role="1NtTu8" to="n9d2:5$ePKDHOLfR" resolve="type" />
      </node>
      <node concept="3F0ifn" id="3RnQBS5L7q9" role="3EZMnx">
        <property role="3F0ifm" value="=" />
      </node>
      <node concept="3F0A7n" id="1I7rRXB3iNQ" role="3EZMnx">
        <property role="1O74Pk" value="true" />
        <property role="1$x2rV" value="&lt;defaultValue&gt;" />
        <ref role="1NtTu8" to="n9d2:5$ePKDHOLfQ" resolve="defaultValue" />
      </node>
      <node concept="l2Vlx" id="4cA3X11GRYr" role="2iSdaV" />
    </node>
    <node concept="3EZMnI" id="7b0PsX4SQnR" role="6VMZX">
      <node concept="3EZMnI" id="3tfBB2Edfg1" role="3EZMnx">
        <node concept="3F0ifn" id="1Zp3nRKLuIK" role="3EZMnx">
          <property role="3F0ifm" value="meaning" />
          <node concept="VechU" id="PJyzUun7z7" role="3F10Kt">
            <property role="Vb096" value="g1_eI4o/darkBlue" />
          </node>
          <node concept="Vb9p2" id="6IN55jMkS6y" role="3F10Kt">
            <property role="Vbekb" value="g1_k_vY/BOLD" />
          </node>
        </node>
        <node concept="3F0ifn" id="6dxqDwzmwa2" role="3EZMnx">
          <property role="3F0ifm" value=":" />
          <node concept="11L4FC" id="1gFIX4nfenG" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
        <node concept="3F0A7n" id="5e3foh1Y2lV" role="3EZMnx">
          <property role="1O74Pk" value="true" />
          <property role="1$x2rV" value="&lt;meaning&gt;" />
          <ref role="1NtTu8" to="n9d2:5$ePKDHOLfp" resolve="meaning" />
        </node>
        <node concept="l2Vlx" id="9nUfX9UEOW" role="2iSdaV" />
      </node>
      <node concept="3EZMnI" id="1cd1_M3Bveo" role="3EZMnx">
        <node concept="3F0ifn" id="3WmVUL4F34b" role="3EZMnx">
          <property role="3F0ifm" value="min" />
          <node concept="VechU" id="35c__oks8WK" role="3F10Kt">
            <property role="Vb096" value="g1_eI4o/darkBlue" />
          </node>
          <node concept="Vb9p2" id="YHjr9PfUTQ" role="3F10Kt">
            <property role="Vbekb" value="g1_k_vY/BOLD" />
          </node>
        </node>
        <node concept="3F0ifn" id="5lS2Jh0hCPC" role="3EZMnx">
          <property role="3F0ifm" value=":" />
          <node concept="11L4FC" id="6Z109bSWYu4" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
        <node concept="3F0A7n" id="18Nr1uEqbSM" role="3EZMnx">
          <property role="1O74Pk" value="true" />
          <property role="1$x2rV" value="&lt;min&gt;" />
          <ref role="1NtTu8" to="n9d2:5$ePKDHOLgM" resolve="min" />
        </node>
        <node concept="l2Vlx" id="43pG4s6DzkF" role="2iSdaV" />
      </node>
      <node concept="3EZMnI" id="5pVULcr4Epk" role="3EZMnx">
        <node concept="3F0ifn" id="4VsC5g1$k$Y" role="3EZMnx">
          <property role="3F0ifm" value="max" />
          <node concept="VechU" id="1nuXleH$I8S" role="3F10Kt">
            <property role="Vb096" value="g1_eI4o/darkBlue" />
          </node>
          <node concept="Vb9p2" id="Cp0C1j$lVI" role="3F10Kt">
            <property role="Vbekb" value="g1_k_vY/BOLD" />
          </node>
        </node>
        <node concept="3F0ifn" id="1ibqd0T4hcu" role="3EZMnx">
          <property role="3F0ifm" value=":" />
          <node concept="11L4FC" id="2HDrAGvRIwZ" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
        <node concept="3F0A7n" id="1j8kT4Z1j$p" role="3EZMnx">
          <property role="1O74Pk" value="true" />
          <property role="1$x2rV" value="&lt;max&gt;" />
          <ref role="1NtTu8" to="n9d2:5$ePKDHOLgN" resolve="max" />
        </node>
        <node concept="l2Vlx" id="XTFAyR2g3x" role="2iSdaV" />
      </node>
      <node concept="3EZMnI" id="3xzBX_$MjC1" role="3EZMnx">
        <node concept="3F0ifn" id="1fGmse8BUkz" role="3EZMnx">
          <property role="3F0ifm" value="initial" />
          <node concept="VechU" id="1YnbysMN9cT" role="3F10Kt">
            <property role="Vb096" value="g1_eI4o/darkBlue" />
          </node>
          <node concept="Vb9p2" id="6lfPh0DKkQ" role="3F10Kt">
            <property role="Vbekb" value="g1_k_vY/BOLD" />
          </node>
        </node>
        <node concept="3F0ifn" id="2FJUZMj2vQx" role="3EZMnx">
          <property role="3F0ifm" value=":" />
          <node concept="11L4FC" id="2H1cUECzDHc" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
        <node concept="1iCGBv" id="2kxHTTVOlai" role="3EZMnx">
          <property role="1$x2rV" value="&lt;initial&gt;" />
          <ref role="1NtTu8" to="n9d2:5$ePKDHOLgO" resolve="initial" />
          <node concept="1sVBvm" id="3HmjEb9WBLj" role="1sWHZn">
            <node concept="3F0A7n" id="3kVAcqZt3ty" role="2wV5jI">
              <property role="1Intyy" value="true" />
              <ref role="1NtTu8" to="tpck:h0TrG11" resolve="name" />
            </node>
          </node>
        </node>
        <node concept="l2Vlx" id="2SqgP5UoZxu" role="2iSdaV" />
      </node>
      <node concept="3EZMnI" id="7YfzExXYPRw" role="3EZMnx">
        <node concept="3F0ifn" id="6zKBhnrtbk6" role="3EZMnx">
          <property role="3F0ifm" value="choices" />
          <node concept="VechU" id="4bxJT6duQpv" role="3F10Kt">
            <property role="Vb096" value="g1_eI4o/darkBlue" />
          </node>
          <node concept="Vb9p2" id="6PaV9pls591" role="3F10Kt">
            <property role="Vbekb" value="g1_k_vY/BOLD" />
          </node>
        </node>
        <node concept="3F0ifn" id="4zW4OvwZBi4" role="3EZMnx">
          <property role="3F0ifm" value=":" />
          <node concept="11L4FC" id="4APvyL76aN0" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
        <node concept="1iCGBv" id="6EgCpZLNnNz" role="3EZMnx">
          <property role="1$x2rV" value="&lt;choices&gt;" />
          <ref role="1NtTu8" to="n9d2:5$ePKDHOLgP" resolve="choices" />
          <node concept="1sVBvm" id="6kt1dPW0Rkm" role="1sWHZn">
            <node concept="3F0A7n" id="2$fk3jP7uHp" role="2wV5jI">
              <property role="1Intyy" value="true" />
              <ref role="1NtTu8" to="tpck:h0TrG11" resolve="name" />
            </node>
          </node>
        </node>
        <node concept="l2Vlx" id="1Waae5nGGgr" role="2iSdaV" />
      </node>
      <node concept="3EZMnI" id="3ctE2N3T4MF" role="3EZMnx">
        <node concept="3F0ifn" id="6w3ctsRpoag" role="3EZMnx">
          <property role="3F0ifm" value="format" />
          <node concept="VechU" id="40RrJyBOq4l" role="3F10Kt">
            <property role="Vb096" value="g1_eI4o/darkBlue" />
          </node>
          <node concept="Vb9p2" id="2LNCCR1sFY1" role="3F10Kt">
            <property role="Vbekb" value="g1_k_vY/BOLD" />
          </node>
        </node>
        <node concept="3F0ifn" id="3CNShAbT$aJ" role="3EZMnx">
          <property role="3F0ifm" value=":" />
          <node concept="11L4FC" id="68nY1kLP6dU" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
        <node concept="3F0A7n" id="7_Dvlsa00lI" role="3EZMnx">
          <property role="1O74Pk" value="true" />
          <property role="1$x2rV" value="&lt;format&gt;" />
          <ref role="1NtTu8" to="n9d2:5$ePKDHOLgS" resolve="format" />
        </node>
        <node concept="l2Vlx" id="QXfI44TJTk" role="2iSdaV" />
      </node>
      <node concept="3EZMnI" id="FQoD5CyBfS" role="3EZMnx">
        <node concept="3F0ifn" id="1zIsfnQWQiR" role="3EZMnx">
          <property role="3F0ifm" value="unit" />
          <node concept="VechU" id="qAsJeXtqda" role="3F10Kt">
            <property role="Vb096" value="g1_eI4o/darkBlue" />
          </node>
          <node concept="Vb9p2" id="1R1$E6Pg99m" role="3F10Kt">
            <property role="Vbekb" value="g1_k_vY/BOLD" />
          </node>
        </node>
        <node concept="3F0ifn" id="1qOqwXl1ZBO" role="3EZMnx">
          <property role="3F0ifm" value=":" />
          <node concept="11L4FC" id="30_bpuTZq$O" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
        <node concept="3F0A7n" id="2uXBGc_C7Ve" role="3EZMnx">
          <property role="1O74Pk" value="true" />
          <property role="1$x2rV" value="&lt;unit&gt;" />
          <ref role="1NtTu8" to="n9d2:5$ePKDHOLgT" resolve="unit" />
        </node>
        <node concept="l2Vlx" id="7Dii1xABYNd" role="2iSdaV" />
      </node>
      <node concept="3EZMnI" id="7oq82q7w0us" role="3EZMnx">
        <node concept="3F0ifn" id="6lFJgXjQDxy" role="3EZMnx">
          <property role="3F0ifm" value="decimals" />
          <node concept="VechU" id="2e0kBJ3jjcP" role="3F10Kt">
            <property role="Vb096" value="g1_eI4o/darkBlue" />
          </node>
          <node concept="Vb9p2" id="611frpcq0r7" role="3F10Kt">
            <property role="Vbekb" value="g1_k_vY/BOLD" />
          </node>
        </node>
        <node concept="3F0ifn" id="47cjKHH_bnx" role="3EZMnx">
          <property role="3F0ifm" value=":" />
          <node concept="11L4FC" id="4ISZey0RE1h" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
        <node concept="3F0A7n" id="1$KcL0Sa96p" role="3EZMnx">
          <property role="1O74Pk" value="true" />
          <property role="1$x2rV" value="&lt;decimals&gt;" />
          <ref role="1NtTu8" to="n9d2:5$ePKDHOLgU" resolve="decimals" />
        </node>
        <node concept="l2Vlx" id="16fO7OnS4Oh" role="2iSdaV" />
      </node>
      <node concept="3EZMnI" id="1tb4ePMMq8m" role="3EZMnx">
        <node concept="3F0ifn" id="7GiDTS2yuVC" role="3EZMnx">
          <property role="3F0ifm" value="cases" />
          <node concept="VechU" id="1BqAGpSEN$A" role="3F10Kt">
            <property role="Vb096" value="g1_eI4o/darkBlue" />
          </node>
          <node concept="Vb9p2" id="1$_bBh0QjTL" role="3F10Kt">
            <property role="Vbekb" value="g1_k_vY/BOLD" />
          </node>
        </node>
        <node concept="3F0ifn" id="312L34a1Vie" role="3EZMnx">
          <property role="3F0ifm" value=":" />
          <node concept="11L4FC" id="58VhCfqyHuW" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
        <node concept="3F2HdR" id="5BiCh3MQkQF" role="3EZMnx">
          <ref role="1NtTu8" to="n9d2:5$ePKDHOLgV" resolve="cases" />
          <node concept="l2Vlx" id="2oFpO3MTYfB" role="2czzBx" />
          <node concept="3F0ifn" id="5h2t1czayPX" role="2czzBI">
            <property role="ilYzB" value="&lt;cases&gt;" />
            <node concept="VPxyj" id="3epu_aDU767" role="3F10Kt">
              <property role="VOm3f" value="true" />
            </node>
          </node>
          <node concept="pj6Ft" id="3QdMLFd3_HV" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
          <node concept="pVoyu" id="L4_iyocbO4" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
          <node concept="lj46D" id="4hQV_VK1EbK" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
        <node concept="l2Vlx" id="4wy_c$cWQrg" role="2iSdaV" />
      </node>
      <node concept="2iRkQZ" id="7jrujv2WwHP" role="2iSdaV" />
    </node>
  </node>
  <node concept="24kQdi" id="3oQ0S6aU2LZ">
    <property role="3GE5qa" value="intents" />
    <ref role="1XX52x" to="n9d2:5$ePKDHOLfS" resolve="ConstantParameter" />
    <node concept="3EZMnI" id="56H05g_H6tF" role="2wV5jI">
      <node concept="3F0ifn" id="4G8Y9oAo32d" role="3EZMnx">
        <property role="3F0ifm" value="constant" />
        <node concept="VechU" id="4JI0eftvcJ1" role="3F10Kt">
          <property role="Vb096" value="g1_eI4o/darkBlue" />
        </node>
        <node concept="Vb9p2" id="hHNlRCX4rH" role="3F10Kt">
          <property role="Vbekb" value="g1_k_vY/BOLD" />
        </node>
      </node>
      <node concept="3F0A7n" id="6_fnBZQRIXE" role="3EZMnx">
        <ref role="1NtTu8" to="tpck:h0TrG11" resolve="name" />
      </node>
      <node concept="3F0ifn" id="32ScGnRJmUx" role="3EZMnx">
        <property role="3F0ifm" value=":" />
        <node concept="11L4FC" id="1T0nrrmg0Nc" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="3F1sOY" id="4fpoEgz$k8a" role="3EZMnx">
        <ref role="1NtTu8" to="n9d2:5$ePKDHOLfU" resolve="type" />
      </node>
      <node concept="3F0ifn" id="5oqSj5gP9N1" role="3EZMnx">
        <property role="3F0ifm" value="=" />
      </node>
      <node concept="3F0A7n" id="2JLQQogCV1v" role="3EZMnx">
        <ref role="1NtTu8" to="n9d2:5$ePKDHOLfT" resolve="value" />
      </node>
      <node concept="l2Vlx" id="zYhzQ4cD7n" role="2iSdaV" />
    </node>
    <node concept="3EZMnI" id="1u6qoz$2CQM" role="6VMZX">
      <node concept="3EZMnI" id="2FtjY$lCjh" role="3EZMnx">
        <node concept="3F0ifn" id="3qyajyHmhJJ" role="3EZMnx">
          <property role="3F0ifm" value="label" />
          <node concept="VechU" id="4RFAibvJ3cj" role="3F10Kt">
            <property role="Vb096" value="g1_eI4o/darkBlue" />
          </node>
          <node concept="Vb9p2" id="7bttmqrm44k" role="3F10Kt">
            <property role="Vbekb" value="g1_k_vY/BOLD" />
          </node>
        </node>
        <node concept="3F0ifn" id="7vOdEmG7ygL" role="3EZMnx">
          <property role="3F0ifm" value=":" />
          <node concept="11L4FC" id="1qfc5zG0pvw" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
        <node concept="3F0A7n" id="30TSfdFcPaw" role="3EZMnx">
          <property role="1O74Pk" value="true" />
          <property role="1$x2rV" value="&lt;label&gt;" />
          <ref role="1NtTu8" to="n9d2:5$ePKDHOLfo" resolve="label" />
        </node>
        <node concept="l2Vlx" id="2sMImJtIp38" role="2iSdaV" />
      </node>
      <node concept="3EZMnI" id="QwCYH$ukFg" role="3EZMnx">
        <node concept="3F0ifn" id="7HYcGoeMN0K" role="3EZMnx">
          <property role="3F0ifm" value="meaning" />
          <node concept="VechU" id="6oIBNQrz_hc" role="3F10Kt">
            <property role="Vb096" value="g1_eI4o/darkBlue" />
          </node>
          <node concept="Vb9p2" id="7S_mphrtzz3" role="3F10Kt">
            <property role="Vbekb" value="g1_k_vY/BOLD" />
          </node>
        </node>
        <node concept="3F0ifn" id="jicLZO_7YF" role="3EZMnx">
          <property role="3F0ifm" value=":" />
          <node concept="11L4FC" id="2xsTLfmyAey" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
        <node concept="3F0A7n" id="2lZCa7hDnMo" role="3EZMnx">
          <property role="1O74Pk" value="true" />
          <property role="1$x2rV" value="&lt;meaning&gt;" />
          <ref role="1NtTu8" to="n9d2:5$ePKDHOLfp" resolve="meaning" />
        </node>
        <node concept="l2Vlx" id="73IHVFxsqKp" role="2iSdaV" />
      </node>
      <node concept="2iRkQZ" id="Arxt4O4fOu" role="2iSdaV" />
    </node>
  </node>
  <node concept="24kQdi" id="3u4aaPeims3">
    <property role="3GE5qa" value="types" />
    <ref role="1XX52x" to="n9d2:5$ePKDHOLfV" resolve="TypeDefinition" />
    <node concept="3EZMnI" id="4RBGte2v1CO" role="2wV5jI">
      <node concept="3F0ifn" id="3ZAx0P9Krzv" role="3EZMnx">
        <property role="3F0ifm" value="type" />
        <node concept="VechU" id="3f2wQaV2KM_" role="3F10Kt">
          <property role="Vb096" value="g1_eI4o/darkBlue" />
        </node>
        <node concept="Vb9p2" id="1$vkGuxfaq5" role="3F10Kt">
          <property role="Vbekb" value="g1_k_vY/BOLD" />
        </node>
      </node>
      <node concept="3F0A7n" id="67P06EmC$Go" role="3EZMnx">
        <ref role="1NtTu8" to="tpck:h0TrG11" resolve="name" />
      </node>
      <node concept="3F0ifn" id="2IGsnxoz87v" role="3EZMnx">
        <property role="3F0ifm" value="=" />
      </node>
      <node concept="3F1sOY" id="1db3GcUlQ5D" role="3EZMnx">
        <ref role="1NtTu8" to="n9d2:5$ePKDHOLfX" resolve="type" />
      </node>
      <node concept="l2Vlx" id="4KFoFCIBaE5" role="2iSdaV" />
    </node>
  </node>
  <node concept="24kQdi" id="2BERCSUM8Ty">
    <property role="3GE5qa" value="types" />
    <ref role="1XX52x" to="n9d2:5$ePKDHOLfY" resolve="Type" />
    <node concept="PMmxH" id="3ZvgY5ADV_M" role="2wV5jI">
      <ref role="PMmxG" to="tpco:2wZex4PafBj" resolve="alias" />
    </node>
  </node>
  <node concept="24kQdi" id="5kmuN7zQ69B">
    <property role="3GE5qa" value="types" />
    <ref role="1XX52x" to="n9d2:5$ePKDHOLfZ" resolve="NamedType" />
    <node concept="1iCGBv" id="1QPgiKMDMoa" role="2wV5jI">
      <ref role="1NtTu8" to="n9d2:5$ePKDHOLg0" resolve="definition" />
      <node concept="1sVBvm" id="7YUF46y_6_3" role="1sWHZn">
        <node concept="3F0A7n" id="4pkx_OeawXu" role="2wV5jI">
          <property role="1Intyy" value="true" />
          <ref role="1NtTu8" to="tpck:h0TrG11" resolve="name" />
        </node>
      </node>
    </node>
  </node>
  <node concept="24kQdi" id="3lBH6B_oEgO">
    <property role="3GE5qa" value="types" />
    <ref role="1XX52x" to="n9d2:5$ePKDHOLg1" resolve="OptionType" />
    <node concept="3EZMnI" id="7dckux1qLh5" role="2wV5jI">
      <node concept="PMmxH" id="TGJPgN3ox5" role="3EZMnx">
        <ref role="PMmxG" to="tpco:2wZex4PafBj" resolve="alias" />
      </node>
      <node concept="3F0ifn" id="6iJVYcGNMg5" role="3EZMnx">
        <property role="3F0ifm" value="&lt;" />
        <node concept="11L4FC" id="1H_d0Ecvl0i" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
        <node concept="11LMrY" id="7fEAj_eNiAf" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="3F1sOY" id="7FRC6_cxn" role="3EZMnx">
        <ref role="1NtTu8" to="n9d2:5$ePKDHOLg2" resolve="item" />
      </node>
      <node concept="3F0ifn" id="jDyhbkfjHH" role="3EZMnx">
        <property role="3F0ifm" value="&gt;" />
        <node concept="11L4FC" id="6cLyfAmxDxU" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="l2Vlx" id="1g6aZfMuOXA" role="2iSdaV" />
    </node>
  </node>
  <node concept="24kQdi" id="5v9shZbcuee">
    <property role="3GE5qa" value="types" />
    <ref role="1XX52x" to="n9d2:5$ePKDHOLg3" resolve="ListType" />
    <node concept="3EZMnI" id="3g8pld1_HLB" role="2wV5jI">
      <node concept="PMmxH" id="4d_LezTskXi" role="3EZMnx">
        <ref role="PMmxG" to="tpco:2wZex4PafBj" resolve="alias" />
      </node>
      <node concept="3F0ifn" id="7oUC$O86MhY" role="3EZMnx">
        <property role="3F0ifm" value="&lt;" />
        <node concept="11L4FC" id="3bFM6GZ8HXV" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
        <node concept="11LMrY" id="59Vv0ANCVyV" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="3F1sOY" id="7z7tXrTQXRn" role="3EZMnx">
        <ref role="1NtTu8" to="n9d2:5$ePKDHOLg4" resolve="item" />
      </node>
      <node concept="3F0ifn" id="75eC$bZztWK" role="3EZMnx">
        <property role="3F0ifm" value="&gt;" />
        <node concept="11L4FC" id="5Qr$7e4nHsR" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="l2Vlx" id="3hqGgAE4Gkz" role="2iSdaV" />
    </node>
  </node>
  <node concept="24kQdi" id="5AcCx_ajPr1">
    <property role="3GE5qa" value="types" />
    <ref role="1XX52x" to="n9d2:5$ePKDHOLg5" resolve="TupleType" />
    <node concept="3EZMnI" id="RDzymyiwWp" role="2wV5jI">
      <node concept="PMmxH" id="6R98HRjye4v" role="3EZMnx">
        <ref role="PMmxG" to="tpco:2wZex4PafBj" resolve="alias" />
      </node>
      <node concept="3F0ifn" id="3kL_1feTw2P" role="3EZMnx">
        <property role="3F0ifm" value="&lt;" />
        <node concept="11L4FC" id="28TJed3lpsG" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
        <node concept="11LMrY" id="5TnCfXpdRne" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="3F2HdR" id="3UVUWXPXiFN" role="3EZMnx">
        <property role="2czwfO" value="," />
        <ref role="1NtTu8" to="n9d2:5$ePKDHOLg6" resolve="items" />
        <node concept="l2Vlx" id="1GDdzFR5oT_" role="2czzBx" />
        <node concept="3F0ifn" id="5LU1Hz71nmB" role="2czzBI">
          <property role="ilYzB" value="&lt;items&gt;" />
          <node concept="VPxyj" id="vBhIQa4dxV" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
      </node>
      <node concept="3F0ifn" id="2e39u2KFce4" role="3EZMnx">
        <property role="3F0ifm" value="&gt;" />
        <node concept="11L4FC" id="209FqIOSRZc" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="l2Vlx" id="2MMNkNjn0qT" role="2iSdaV" />
    </node>
  </node>
  <node concept="24kQdi" id="WpqQOXINz3">
    <property role="3GE5qa" value="types" />
    <ref role="1XX52x" to="n9d2:5$ePKDHOLg7" resolve="RecordType" />
    <node concept="3EZMnI" id="3wcWX6hP_4F" role="2wV5jI">
      <node concept="PMmxH" id="1HievL1t6Nv" role="3EZMnx">
        <ref role="PMmxG" to="tpco:2wZex4PafBj" resolve="alias" />
      </node>
      <node concept="3F2HdR" id="3mfQCcs2qla" role="3EZMnx">
        <ref role="1NtTu8" to="n9d2:5$ePKDHOLg8" resolve="fields" />
        <node concept="l2Vlx" id="2fOPLjN97AS" role="2czzBx" />
        <node concept="3F0ifn" id="3KPvwobqY7W" role="2czzBI">
          <property role="ilYzB" value="&lt;fields&gt;" />
          <node concept="VPxyj" id="1anDVAYrIdU" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
        <node concept="pj6Ft" id="5NKAb1MT7nX" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
        <node concept="pVoyu" id="5YAmbaGAfuU" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
        <node concept="lj46D" id="3b57bPWMEmF" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="l2Vlx" id="69WCkezFdqY" role="2iSdaV" />
    </node>
  </node>
  <node concept="24kQdi" id="3FU8jAlKkeR">
    <property role="3GE5qa" value="types" />
    <ref role="1XX52x" to="n9d2:5$ePKDHOLg9" resolve="RecordField" />
    <node concept="3EZMnI" id="1Mk2UkuPjui" role="2wV5jI">
      <node concept="3F0A7n" id="2QO6aHDL4nC" role="3EZMnx">
        <ref role="1NtTu8" to="tpck:h0TrG11" resolve="name" />
      </node>
      <node concept="3F0ifn" id="5kBCutiAg05" role="3EZMnx">
        <property role="3F0ifm" value=":" />
        <node concept="11L4FC" id="2YvuOg0dYyo" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="3F1sOY" id="etuCLBCPeQ" role="3EZMnx">
        <ref role="1NtTu8" to="n9d2:5$ePKDHOLgb" resolve="type" />
      </node>
      <node concept="l2Vlx" id="Ogmf1OHfba" role="2iSdaV" />
    </node>
  </node>
  <node concept="24kQdi" id="6uzCM86Zrjh">
    <property role="3GE5qa" value="types" />
    <ref role="1XX52x" to="n9d2:5$ePKDHOLgc" resolve="EnumType" />
    <node concept="3EZMnI" id="3wnGOVC1PIN" role="2wV5jI">
      <node concept="PMmxH" id="jnIgq6KY9X" role="3EZMnx">
        <ref role="PMmxG" to="tpco:2wZex4PafBj" resolve="alias" />
      </node>
      <node concept="3F0ifn" id="79LI8_$wrU0" role="3EZMnx">
        <property role="3F0ifm" value="(" />
        <node concept="11L4FC" id="279z8uUeK$t" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
        <node concept="11LMrY" id="3HHeJpR48M7" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="3F2HdR" id="3_KFqlhMLqC" role="3EZMnx">
        <property role="2czwfO" value="," />
        <ref role="1NtTu8" to="n9d2:5$ePKDHOLgd" resolve="cases" />
        <node concept="l2Vlx" id="1K$qZ6eYZVb" role="2czzBx" />
        <node concept="3F0ifn" id="4UN8lQb8aBd" role="2czzBI">
          <property role="ilYzB" value="&lt;cases&gt;" />
          <node concept="VPxyj" id="7TjMlIEw8G9" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
      </node>
      <node concept="3F0ifn" id="5FJEz2AOHca" role="3EZMnx">
        <property role="3F0ifm" value=")" />
        <node concept="11L4FC" id="5ibiWX7Z0CX" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="l2Vlx" id="330VC3YsD5X" role="2iSdaV" />
    </node>
  </node>
  <node concept="24kQdi" id="kF4NhE_KWZ">
    <property role="3GE5qa" value="types" />
    <ref role="1XX52x" to="n9d2:5$ePKDHOLge" resolve="FlagsType" />
    <node concept="3EZMnI" id="6TRkZWazGrg" role="2wV5jI">
      <node concept="PMmxH" id="5i6faXmjA$M" role="3EZMnx">
        <ref role="PMmxG" to="tpco:2wZex4PafBj" resolve="alias" />
      </node>
      <node concept="3F0ifn" id="3xJB9O$oTTX" role="3EZMnx">
        <property role="3F0ifm" value="(" />
        <node concept="11L4FC" id="2wy$AXwgmpl" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
        <node concept="11LMrY" id="6IP1lDCWk4" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="3F2HdR" id="5b2ZE5h2ELN" role="3EZMnx">
        <property role="2czwfO" value="," />
        <ref role="1NtTu8" to="n9d2:5$ePKDHOLgf" resolve="cases" />
        <node concept="l2Vlx" id="3w$FjiR4HR2" role="2czzBx" />
        <node concept="3F0ifn" id="6KlXCroufEn" role="2czzBI">
          <property role="ilYzB" value="&lt;cases&gt;" />
          <node concept="VPxyj" id="5NcVI91jlH4" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
      </node>
      <node concept="3F0ifn" id="1NrMSPNESa3" role="3EZMnx">
        <property role="3F0ifm" value=")" />
        <node concept="11L4FC" id="gtHydqJ4EN" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="l2Vlx" id="1H6Hgsyg7AO" role="2iSdaV" />
    </node>
  </node>
  <node concept="24kQdi" id="6M__z97NeU5">
    <property role="3GE5qa" value="types" />
    <ref role="1XX52x" to="n9d2:5$ePKDHOLgg" resolve="Case" />
    <node concept="3F0A7n" id="3ef46Sn$cv9" role="2wV5jI">
      <ref role="1NtTu8" to="tpck:h0TrG11" resolve="name" />
    </node>
  </node>
  <node concept="24kQdi" id="6VIxN83TrVT">
    <property role="3GE5qa" value="types" />
    <ref role="1XX52x" to="n9d2:5$ePKDHOLgi" resolve="VariantType" />
    <node concept="3EZMnI" id="59GmFgDwWoq" role="2wV5jI">
      <node concept="PMmxH" id="6gh1uXjDVAE" role="3EZMnx">
        <ref role="PMmxG" to="tpco:2wZex4PafBj" resolve="alias" />
      </node>
      <node concept="3F2HdR" id="5GU1VHNVKGp" role="3EZMnx">
        <ref role="1NtTu8" to="n9d2:5$ePKDHOLgj" resolve="cases" />
        <node concept="l2Vlx" id="7IibNEEJtFr" role="2czzBx" />
        <node concept="3F0ifn" id="5UIY68SWTjQ" role="2czzBI">
          <property role="ilYzB" value="&lt;cases&gt;" />
          <node concept="VPxyj" id="7h4QAKhv71W" role="3F10Kt">
            <property role="VOm3f" value="true" />
          </node>
        </node>
        <node concept="pj6Ft" id="7UYRmv_SI70" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
        <node concept="pVoyu" id="2rO8n3BdlF6" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
        <node concept="lj46D" id="1871LZssY2S" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="l2Vlx" id="56uPTAVzOHj" role="2iSdaV" />
    </node>
  </node>
  <node concept="24kQdi" id="4Z0$LUbvE8J">
    <property role="3GE5qa" value="types" />
    <ref role="1XX52x" to="n9d2:5$ePKDHOLgk" resolve="VariantCase" />
    <node concept="3EZMnI" id="1d_FMweq$rj" role="2wV5jI">
      <node concept="3F0A7n" id="6ofM1bqaPhc" role="3EZMnx">
        <ref role="1NtTu8" to="tpck:h0TrG11" resolve="name" />
      </node>
      <node concept="3F0ifn" id="5YszkjNcLB0" role="3EZMnx">
        <property role="3F0ifm" value=":" />
        <node concept="11L4FC" id="6FwLeefyeda" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="3F1sOY" id="2UDbOUCAt5R" role="3EZMnx">
        <property role="1$x2rV" value="&lt;type&gt;" />
        <ref role="1NtTu8" to="n9d2:5$ePKDHOLgm" resolve="type" />
      </node>
      <node concept="l2Vlx" id="3nZuOwMmaTq" role="2iSdaV" />
    </node>
  </node>
  <node concept="24kQdi" id="5ZW8PWWwfBC">
    <property role="3GE5qa" value="types" />
    <ref role="1XX52x" to="n9d2:5$ePKDHOLgn" resolve="ResultType" />
    <node concept="3EZMnI" id="1VvldqV4g11" role="2wV5jI">
      <node concept="PMmxH" id="6vedUoIGFjC" role="3EZMnx">
        <ref role="PMmxG" to="tpco:2wZex4PafBj" resolve="alias" />
      </node>
      <node concept="3F0ifn" id="4RRspZ6erPE" role="3EZMnx">
        <property role="3F0ifm" value="&lt;" />
        <node concept="11L4FC" id="10KquMFy8d7" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
        <node concept="11LMrY" id="47CRDQI_u8q" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="3F1sOY" id="6sh5I3QwrMu" role="3EZMnx">
        <property role="1$x2rV" value="&lt;ok&gt;" />
        <ref role="1NtTu8" to="n9d2:5$ePKDHOLgo" resolve="ok" />
      </node>
      <node concept="3F0ifn" id="56LS4hUEiHY" role="3EZMnx">
        <property role="3F0ifm" value="," />
        <node concept="11L4FC" id="7gxr53ywSMY" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="3F1sOY" id="5ff77p5o_FR" role="3EZMnx">
        <property role="1$x2rV" value="&lt;err&gt;" />
        <ref role="1NtTu8" to="n9d2:5$ePKDHOLgp" resolve="err" />
      </node>
      <node concept="3F0ifn" id="7tE0pnlo6Xd" role="3EZMnx">
        <property role="3F0ifm" value="&gt;" />
        <node concept="11L4FC" id="6dNnZaO8ntZ" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="l2Vlx" id="4gcrysv4xtD" role="2iSdaV" />
    </node>
  </node>
  <node concept="24kQdi" id="2pULhCi3s5h">
    <property role="3GE5qa" value="styles" />
    <ref role="1XX52x" to="n9d2:5$ePKDHOLgE" resolve="CaseStyle" />
    <node concept="3EZMnI" id="xwv_gxs2j5" role="2wV5jI">
      <node concept="1iCGBv" id="3dKLDsYBBYl" role="3EZMnx">
        <ref role="1NtTu8" to="n9d2:5$ePKDHOLh8" resolve="case" />
        <node concept="1sVBvm" id="3T6FpW3ZeVk" role="1sWHZn">
          <node concept="3F0A7n" id="6wS8vf0KaPA" role="2wV5jI">
            <property role="1Intyy" value="true" />
            <ref role="1NtTu8" to="tpck:h0TrG11" resolve="name" />
          </node>
        </node>
      </node>
      <node concept="3F0ifn" id="3d4iLGtorLx" role="3EZMnx">
        <property role="3F0ifm" value="&quot;" />
        <node concept="11LMrY" id="2l$DH6wKLnG" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="3F0A7n" id="3NcCszEc4Nu" role="3EZMnx">
        <property role="1O74Pk" value="true" />
        <property role="1$x2rV" value="&lt;label&gt;" />
        <ref role="1NtTu8" to="n9d2:5$ePKDHOLh6" resolve="label" />
      </node>
      <node concept="3F0ifn" id="4Sx7cXAwHIe" role="3EZMnx">
        <property role="3F0ifm" value="&quot;" />
        <node concept="11L4FC" id="3xm5tXTgf86" role="3F10Kt">
          <property role="VOm3f" value="true" />
        </node>
      </node>
      <node concept="3F0A7n" id="3ZlYe2xKGOZ" role="3EZMnx">
        <ref role="1NtTu8" to="n9d2:5$ePKDHOLh7" resolve="tone" />
      </node>
      <node concept="l2Vlx" id="7Q$rJNe$uhm" role="2iSdaV" />
    </node>
  </node>
  <node concept="24kQdi" id="1ezDuBWmoj5">
    <property role="3GE5qa" value="intents" />
    <ref role="1XX52x" to="n9d2:5$ePKDHOLgG" resolve="CaseReference" />
    <node concept="1iCGBv" id="2wQ02mYqUIs" role="2wV5jI">
      <ref role="1NtTu8" to="n9d2:5$ePKDHOLhe" resolve="case" />
      <node concept="1sVBvm" id="30ruhXKwQ0B" role="1sWHZn">
        <node concept="3F0A7n" id="45$eRjfGlGF" role="2wV5jI">
          <property role="1Intyy" value="true" />
          <ref role="1NtTu8" to="tpck:h0TrG11" resolve="name" />
        </node>
      </node>
    </node>
  </node>
</model>

