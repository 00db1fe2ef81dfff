<?xml version="1.0" encoding="UTF-8"?>
<model ref="r:e3b7a2d9-6c41-4e85-8f1a-5d92c07b64e8(planish.surface.structure)">
  <persistence version="9" />
  <languages>
    <use id="c72da2b9-7cce-4447-8389-f407dc1158b7" name="jetbrains.mps.lang.structure" version="9" />
    <devkit ref="78434eb8-b0e5-444b-850d-e7c4ad2da9ab(jetbrains.mps.devkit.aspect.structure)" />
  </languages>
  <imports>
    <import index="tpck" ref="r:00000000-0000-4000-0000-011c89590288(jetbrains.mps.lang.core.structure)" implicit="true" />
  </imports>
  <registry>
    <language id="c72da2b9-7cce-4447-8389-f407dc1158b7" name="jetbrains.mps.lang.structure">
      <concept id="3348158742936976480" name="jetbrains.mps.lang.structure.structure.EnumerationMemberDeclaration" flags="ng" index="25R33">
        <property id="1421157252384165432" name="memberId" index="3tVfz5" />
      </concept>
      <concept id="3348158742936976479" name="jetbrains.mps.lang.structure.structure.EnumerationDeclaration" flags="ng" index="25R3W">
        <reference id="1075010451642646892" name="defaultMember" index="1H5jkz" />
        <child id="3348158742936976577" name="members" index="25R1y" />
      </concept>
      <concept id="1082978164218" name="jetbrains.mps.lang.structure.structure.DataTypeDeclaration" flags="ng" index="AxPO6">
        <property id="7791109065626895363" name="datatypeId" index="3F6X1D" />
      </concept>
      <concept id="1169125787135" name="jetbrains.mps.lang.structure.structure.AbstractConceptDeclaration" flags="ig" index="PkWjJ">
        <property id="6714410169261853888" name="conceptId" index="EcuMT" />
        <property id="4628067390765907488" name="conceptShortDescription" index="R4oN_" />
        <property id="4628067390765956802" name="abstract" index="R5$K7" />
        <property id="5092175715804935370" name="conceptAlias" index="34LRSv" />
        <child id="1071489727083" name="linkDeclaration" index="1TKVEi" />
        <child id="1071489727084" name="propertyDeclaration" index="1TKVEl" />
      </concept>
      <concept id="1169125989551" name="jetbrains.mps.lang.structure.structure.InterfaceConceptDeclaration" flags="ig" index="PlHQZ">
        <child id="1169127546356" name="extends" index="PrDN$" />
      </concept>
      <concept id="1169127622168" name="jetbrains.mps.lang.structure.structure.InterfaceConceptReference" flags="ig" index="PrWs8">
        <reference id="1169127628841" name="intfc" index="PrY4T" />
      </concept>
      <concept id="1071489090640" name="jetbrains.mps.lang.structure.structure.ConceptDeclaration" flags="ig" index="1TIwiD">
        <property id="1096454100552" name="rootable" index="19KtqR" />
        <reference id="1071489389519" name="extends" index="1TJDcQ" />
        <child id="1169129564478" name="implements" index="PzmwI" />
      </concept>
      <concept id="1071489288299" name="jetbrains.mps.lang.structure.structure.PropertyDeclaration" flags="ig" index="1TJgyi">
        <property id="241647608299431129" name="propertyId" index="IQ2nx" />
        <reference id="1082985295845" name="dataType" index="AX2Wp" />
      </concept>
      <concept id="1071489288298" name="jetbrains.mps.lang.structure.structure.LinkDeclaration" flags="ig" index="1TJgyj">
        <property id="1071599776563" name="role" index="20kJfa" />
        <property id="1071599893252" name="sourceCardinality" index="20lbJX" />
        <property id="1071599937831" name="metaClass" index="20lmBu" />
        <property id="241647608299431140" name="linkId" index="IQ2ns" />
        <reference id="1071599976176" name="target" index="20lvS9" />
      </concept>
    </language>
    <language id="ceab5195-25ea-4f22-9b92-103b95ca8c0c" name="jetbrains.mps.lang.core">
      <concept id="1133920641626" name="jetbrains.mps.lang.core.structure.BaseConcept" flags="ng" index="2VYdi">
        <property id="1193676396447" name="virtualPackage" index="3GE5qa" />
      </concept>
      <concept id="1169194658468" name="jetbrains.mps.lang.core.structure.INamedConcept" flags="ngI" index="TrEIO">
        <property id="1169194664001" name="name" index="TrG5h" />
      </concept>
    </language>
  </registry>
  <node concept="1TIwiD" id="5$ePKDHOLfh">
    <property role="EcuMT" value="6417302958841730001" />
    <property role="TrG5h" value="Surface" />
    <property role="19KtqR" value="true" />
    <property role="34LRSv" value="surface" />
    <property role="R4oN_" value="one screen of a plugin; its name is the surface id" />
    <ref role="1TJDcQ" to="tpck:gw2VY9q" resolve="BaseConcept" />
    <node concept="PrWs8" id="5$ePKDHOLfi" role="PzmwI">
      <ref role="PrY4T" to="tpck:h0TrEE$" resolve="INamedConcept" />
    </node>
    <node concept="1TJgyi" id="5$ePKDHOLfj" role="1TKVEl">
      <property role="IQ2nx" value="6417302958841730003" />
      <property role="TrG5h" value="title" />
      <ref role="AX2Wp" to="tpck:fKAOsGN" resolve="string" />
    </node>
    <node concept="1TJgyi" id="5$ePKDHOLfk" role="1TKVEl">
      <property role="IQ2nx" value="6417302958841730004" />
      <property role="TrG5h" value="meaning" />
      <ref role="AX2Wp" to="tpck:fKAOsGN" resolve="string" />
    </node>
    <node concept="1TJgyj" id="5$ePKDHOLfl" role="1TKVEi">
      <property role="IQ2ns" value="6417302958841730005" />
      <property role="20lmBu" value="fLJjDmT/aggregation" />
      <property role="20kJfa" value="sections" />
      <property role="20lbJX" value="fLJekj5/_0__n" />
      <ref role="20lvS9" node="5$ePKDHOLft" resolve="Section" />
    </node>
  </node>
  <node concept="PlHQZ" id="5$ePKDHOLfm">
    <property role="EcuMT" value="6417302958841730006" />
    <property role="TrG5h" value="IDescribed" />
    <property role="R4oN_" value="has a name, a label for people and a meaning for agents" />
    <node concept="PrWs8" id="5$ePKDHOLfn" role="PrDN$">
      <ref role="PrY4T" to="tpck:h0TrEE$" resolve="INamedConcept" />
    </node>
    <node concept="1TJgyi" id="5$ePKDHOLfo" role="1TKVEl">
      <property role="IQ2nx" value="6417302958841730008" />
      <property role="TrG5h" value="label" />
      <ref role="AX2Wp" to="tpck:fKAOsGN" resolve="string" />
    </node>
    <node concept="1TJgyi" id="5$ePKDHOLfp" role="1TKVEl">
      <property role="IQ2nx" value="6417302958841730009" />
      <property role="TrG5h" value="meaning" />
      <ref role="AX2Wp" to="tpck:fKAOsGN" resolve="string" />
    </node>
  </node>
  <node concept="PlHQZ" id="5$ePKDHOLfq">
    <property role="EcuMT" value="6417302958841730010" />
    <property role="TrG5h" value="IMember" />
    <property role="R4oN_" value="a part of the data that an intent can depend on" />
    <node concept="PrWs8" id="5$ePKDHOLfr" role="PrDN$">
      <ref role="PrY4T" node="5$ePKDHOLfm" resolve="IDescribed" />
    </node>
    <node concept="1TJgyi" id="5$ePKDHOLfs" role="1TKVEl">
      <property role="IQ2nx" value="6417302958841730012" />
      <property role="TrG5h" value="empty" />
      <ref role="AX2Wp" to="tpck:fKAOsGN" resolve="string" />
    </node>
  </node>
  <node concept="1TIwiD" id="5$ePKDHOLft">
    <property role="EcuMT" value="6417302958841730013" />
    <property role="TrG5h" value="Section" />
    <property role="34LRSv" value="section" />
    <property role="R4oN_" value="a group of fields, or a collection of rows" />
    <ref role="1TJDcQ" to="tpck:gw2VY9q" resolve="BaseConcept" />
    <node concept="PrWs8" id="5$ePKDHOLfu" role="PzmwI">
      <ref role="PrY4T" node="5$ePKDHOLfq" resolve="IMember" />
    </node>
    <node concept="1TJgyi" id="5$ePKDHOLfv" role="1TKVEl">
      <property role="IQ2nx" value="6417302958841730015" />
      <property role="TrG5h" value="collection" />
      <ref role="AX2Wp" to="tpck:fKAQMTB" resolve="boolean" />
    </node>
    <node concept="1TJgyj" id="5$ePKDHOLfw" role="1TKVEi">
      <property role="IQ2ns" value="6417302958841730016" />
      <property role="20lmBu" value="fLJjDmT/aggregation" />
      <property role="20kJfa" value="fields" />
      <property role="20lbJX" value="fLJekj5/_0__n" />
      <ref role="20lvS9" node="5$ePKDHOLfz" resolve="Field" />
    </node>
    <node concept="1TJgyj" id="5$ePKDHOLfx" role="1TKVEi">
      <property role="IQ2ns" value="6417302958841730017" />
      <property role="20lmBu" value="fLJjDmT/aggregation" />
      <property role="20kJfa" value="sections" />
      <property role="20lbJX" value="fLJekj5/_0__n" />
      <ref role="20lvS9" node="5$ePKDHOLft" resolve="Section" />
    </node>
    <node concept="1TJgyj" id="5$ePKDHOLfy" role="1TKVEi">
      <property role="IQ2ns" value="6417302958841730018" />
      <property role="20lmBu" value="fLJjDmT/aggregation" />
      <property role="20kJfa" value="intents" />
      <property role="20lbJX" value="fLJekj5/_0__n" />
      <ref role="20lvS9" node="5$ePKDHOLfG" resolve="Intent" />
    </node>
    <node concept="1TJgyi" id="5$ePKDHOLgH" role="1TKVEl">
      <property role="IQ2nx" value="6417302958841730093" />
      <property role="TrG5h" value="table" />
      <ref role="AX2Wp" to="tpck:fKAQMTB" resolve="boolean" />
    </node>
  </node>
  <node concept="1TIwiD" id="5$ePKDHOLfz">
    <property role="EcuMT" value="6417302958841730019" />
    <property role="TrG5h" value="Field" />
    <property role="34LRSv" value="field" />
    <property role="R4oN_" value="one typed value that the plugin reports" />
    <ref role="1TJDcQ" to="tpck:gw2VY9q" resolve="BaseConcept" />
    <node concept="PrWs8" id="5$ePKDHOLf$" role="PzmwI">
      <ref role="PrY4T" node="5$ePKDHOLfq" resolve="IMember" />
    </node>
    <node concept="1TJgyi" id="5$ePKDHOLf_" role="1TKVEl">
      <property role="IQ2nx" value="6417302958841730021" />
      <property role="TrG5h" value="role" />
      <ref role="AX2Wp" node="5$ePKDHOLfB" resolve="FieldRole" />
    </node>
    <node concept="1TJgyj" id="5$ePKDHOLfA" role="1TKVEi">
      <property role="IQ2ns" value="6417302958841730022" />
      <property role="20lmBu" value="fLJjDmT/aggregation" />
      <property role="20kJfa" value="type" />
      <property role="20lbJX" value="fLJekj4/_1" />
      <ref role="20lvS9" node="5$ePKDHOLfY" resolve="Type" />
    </node>
    <node concept="PrWs8" id="5$ePKDHOLgI" role="PzmwI">
      <ref role="PrY4T" node="5$ePKDHOLgB" resolve="IStyled" />
    </node>
  </node>
  <node concept="25R3W" id="5$ePKDHOLfB">
    <property role="3F6X1D" value="6417302958841730023" />
    <property role="TrG5h" value="FieldRole" />
    <ref role="1H5jkz" node="5$ePKDHOLfC" resolve="plain" />
    <node concept="25R33" id="5$ePKDHOLfC" role="25R1y">
      <property role="3tVfz5" value="6417302958841730024" />
      <property role="TrG5h" value="plain" />
    </node>
    <node concept="25R33" id="5$ePKDHOLfD" role="25R1y">
      <property role="3tVfz5" value="6417302958841730025" />
      <property role="TrG5h" value="title" />
    </node>
    <node concept="25R33" id="5$ePKDHOLfE" role="25R1y">
      <property role="3tVfz5" value="6417302958841730026" />
      <property role="TrG5h" value="status" />
    </node>
    <node concept="25R33" id="5$ePKDHOLfF" role="25R1y">
      <property role="3tVfz5" value="6417302958841730027" />
      <property role="TrG5h" value="hidden" />
    </node>
  </node>
  <node concept="1TIwiD" id="5$ePKDHOLfG">
    <property role="EcuMT" value="6417302958841730028" />
    <property role="TrG5h" value="Intent" />
    <property role="3GE5qa" value="intents" />
    <property role="34LRSv" value="intent" />
    <property role="R4oN_" value="something that a person or an agent can do, bound to an exported function" />
    <ref role="1TJDcQ" to="tpck:gw2VY9q" resolve="BaseConcept" />
    <node concept="PrWs8" id="5$ePKDHOLfH" role="PzmwI">
      <ref role="PrY4T" node="5$ePKDHOLfm" resolve="IDescribed" />
    </node>
    <node concept="1TJgyi" id="5$ePKDHOLfI" role="1TKVEl">
      <property role="IQ2nx" value="6417302958841730030" />
      <property role="TrG5h" value="call" />
      <ref role="AX2Wp" to="tpck:fKAOsGN" resolve="string" />
    </node>
    <node concept="1TJgyj" id="5$ePKDHOLfJ" role="1TKVEi">
      <property role="IQ2ns" value="6417302958841730031" />
      <property role="20kJfa" value="when" />
      <ref role="20lvS9" node="5$ePKDHOLfq" resolve="IMember" />
    </node>
    <node concept="1TJgyj" id="5$ePKDHOLfK" role="1TKVEi">
      <property role="IQ2ns" value="6417302958841730032" />
      <property role="20lmBu" value="fLJjDmT/aggregation" />
      <property role="20kJfa" value="context" />
      <property role="20lbJX" value="fLJekj5/_0__n" />
      <ref role="20lvS9" node="5$ePKDHOLfL" resolve="Parameter" />
    </node>
    <node concept="1TJgyi" id="5$ePKDHOLgJ" role="1TKVEl">
      <property role="IQ2nx" value="6417302958841730095" />
      <property role="TrG5h" value="confirm" />
      <ref role="AX2Wp" to="tpck:fKAOsGN" resolve="string" />
    </node>
    <node concept="1TJgyj" id="5$ePKDHOLgK" role="1TKVEi">
      <property role="IQ2ns" value="6417302958841730096" />
      <property role="20lmBu" value="fLJjDmT/aggregation" />
      <property role="20kJfa" value="is" />
      <property role="20lbJX" value="fLJekj5/_0__n" />
      <ref role="20lvS9" node="5$ePKDHOLgG" resolve="CaseReference" />
    </node>
  </node>
  <node concept="1TIwiD" id="5$ePKDHOLfL">
    <property role="EcuMT" value="6417302958841730033" />
    <property role="TrG5h" value="Parameter" />
    <property role="3GE5qa" value="intents" />
    <property role="R5$K7" value="true" />
    <property role="R4oN_" value="one argument of the call" />
    <ref role="1TJDcQ" to="tpck:gw2VY9q" resolve="BaseConcept" />
    <node concept="PrWs8" id="5$ePKDHOLfM" role="PzmwI">
      <ref role="PrY4T" node="5$ePKDHOLfm" resolve="IDescribed" />
    </node>
  </node>
  <node concept="1TIwiD" id="5$ePKDHOLfN">
    <property role="EcuMT" value="6417302958841730035" />
    <property role="TrG5h" value="BoundParameter" />
    <property role="3GE5qa" value="intents" />
    <property role="34LRSv" value="bound" />
    <property role="R4oN_" value="an argument taken from a field, whose type it has" />
    <ref role="1TJDcQ" node="5$ePKDHOLfL" resolve="Parameter" />
    <node concept="1TJgyj" id="5$ePKDHOLfO" role="1TKVEi">
      <property role="IQ2ns" value="6417302958841730036" />
      <property role="20kJfa" value="field" />
      <property role="20lbJX" value="fLJekj4/_1" />
      <ref role="20lvS9" node="5$ePKDHOLfz" resolve="Field" />
    </node>
  </node>
  <node concept="1TIwiD" id="5$ePKDHOLfP">
    <property role="EcuMT" value="6417302958841730037" />
    <property role="TrG5h" value="InputParameter" />
    <property role="3GE5qa" value="intents" />
    <property role="34LRSv" value="input" />
    <property role="R4oN_" value="an argument that the user gives; the default is written as JSON" />
    <ref role="1TJDcQ" node="5$ePKDHOLfL" resolve="Parameter" />
    <node concept="1TJgyi" id="5$ePKDHOLfQ" role="1TKVEl">
      <property role="IQ2nx" value="6417302958841730038" />
      <property role="TrG5h" value="defaultValue" />
      <ref role="AX2Wp" to="tpck:fKAOsGN" resolve="string" />
    </node>
    <node concept="1TJgyj" id="5$ePKDHOLfR" role="1TKVEi">
      <property role="IQ2ns" value="6417302958841730039" />
      <property role="20lmBu" value="fLJjDmT/aggregation" />
      <property role="20kJfa" value="type" />
      <property role="20lbJX" value="fLJekj4/_1" />
      <ref role="20lvS9" node="5$ePKDHOLfY" resolve="Type" />
    </node>
    <node concept="PrWs8" id="5$ePKDHOLgL" role="PzmwI">
      <ref role="PrY4T" node="5$ePKDHOLgB" resolve="IStyled" />
    </node>
    <node concept="1TJgyi" id="5$ePKDHOLgM" role="1TKVEl">
      <property role="IQ2nx" value="6417302958841730098" />
      <property role="TrG5h" value="min" />
      <ref role="AX2Wp" to="tpck:fKAOsGN" resolve="string" />
    </node>
    <node concept="1TJgyi" id="5$ePKDHOLgN" role="1TKVEl">
      <property role="IQ2nx" value="6417302958841730099" />
      <property role="TrG5h" value="max" />
      <ref role="AX2Wp" to="tpck:fKAOsGN" resolve="string" />
    </node>
    <node concept="1TJgyj" id="5$ePKDHOLgO" role="1TKVEi">
      <property role="IQ2ns" value="6417302958841730100" />
      <property role="20kJfa" value="initial" />
      <ref role="20lvS9" node="5$ePKDHOLfz" resolve="Field" />
    </node>
    <node concept="1TJgyj" id="5$ePKDHOLgP" role="1TKVEi">
      <property role="IQ2ns" value="6417302958841730101" />
      <property role="20kJfa" value="choices" />
      <ref role="20lvS9" node="5$ePKDHOLfz" resolve="Field" />
    </node>
  </node>
  <node concept="1TIwiD" id="5$ePKDHOLfS">
    <property role="EcuMT" value="6417302958841730040" />
    <property role="TrG5h" value="ConstantParameter" />
    <property role="3GE5qa" value="intents" />
    <property role="34LRSv" value="constant" />
    <property role="R4oN_" value="an argument that is always the same, written as JSON" />
    <ref role="1TJDcQ" node="5$ePKDHOLfL" resolve="Parameter" />
    <node concept="1TJgyi" id="5$ePKDHOLfT" role="1TKVEl">
      <property role="IQ2nx" value="6417302958841730041" />
      <property role="TrG5h" value="value" />
      <ref role="AX2Wp" to="tpck:fKAOsGN" resolve="string" />
    </node>
    <node concept="1TJgyj" id="5$ePKDHOLfU" role="1TKVEi">
      <property role="IQ2ns" value="6417302958841730042" />
      <property role="20lmBu" value="fLJjDmT/aggregation" />
      <property role="20kJfa" value="type" />
      <property role="20lbJX" value="fLJekj4/_1" />
      <ref role="20lvS9" node="5$ePKDHOLfY" resolve="Type" />
    </node>
  </node>
  <node concept="1TIwiD" id="5$ePKDHOLfV">
    <property role="EcuMT" value="6417302958841730043" />
    <property role="TrG5h" value="TypeDefinition" />
    <property role="3GE5qa" value="types" />
    <property role="19KtqR" value="true" />
    <property role="34LRSv" value="type" />
    <property role="R4oN_" value="a named type that surfaces in any model can share" />
    <ref role="1TJDcQ" to="tpck:gw2VY9q" resolve="BaseConcept" />
    <node concept="PrWs8" id="5$ePKDHOLfW" role="PzmwI">
      <ref role="PrY4T" to="tpck:h0TrEE$" resolve="INamedConcept" />
    </node>
    <node concept="1TJgyj" id="5$ePKDHOLfX" role="1TKVEi">
      <property role="IQ2ns" value="6417302958841730045" />
      <property role="20lmBu" value="fLJjDmT/aggregation" />
      <property role="20kJfa" value="type" />
      <property role="20lbJX" value="fLJekj4/_1" />
      <ref role="20lvS9" node="5$ePKDHOLfY" resolve="Type" />
    </node>
  </node>
  <node concept="1TIwiD" id="5$ePKDHOLfY">
    <property role="EcuMT" value="6417302958841730046" />
    <property role="TrG5h" value="Type" />
    <property role="3GE5qa" value="types" />
    <property role="R5$K7" value="true" />
    <property role="R4oN_" value="a WIT value type" />
    <ref role="1TJDcQ" to="tpck:gw2VY9q" resolve="BaseConcept" />
  </node>
  <node concept="1TIwiD" id="5$ePKDHOLfZ">
    <property role="EcuMT" value="6417302958841730047" />
    <property role="TrG5h" value="NamedType" />
    <property role="3GE5qa" value="types" />
    <property role="R4oN_" value="a use of a type definition" />
    <ref role="1TJDcQ" node="5$ePKDHOLfY" resolve="Type" />
    <node concept="1TJgyj" id="5$ePKDHOLg0" role="1TKVEi">
      <property role="IQ2ns" value="6417302958841730048" />
      <property role="20kJfa" value="definition" />
      <property role="20lbJX" value="fLJekj4/_1" />
      <ref role="20lvS9" node="5$ePKDHOLfV" resolve="TypeDefinition" />
    </node>
  </node>
  <node concept="1TIwiD" id="5$ePKDHOLg1">
    <property role="EcuMT" value="6417302958841730049" />
    <property role="TrG5h" value="OptionType" />
    <property role="3GE5qa" value="types" />
    <property role="34LRSv" value="option" />
    <property role="R4oN_" value="a value or none" />
    <ref role="1TJDcQ" node="5$ePKDHOLfY" resolve="Type" />
    <node concept="1TJgyj" id="5$ePKDHOLg2" role="1TKVEi">
      <property role="IQ2ns" value="6417302958841730050" />
      <property role="20lmBu" value="fLJjDmT/aggregation" />
      <property role="20kJfa" value="item" />
      <property role="20lbJX" value="fLJekj4/_1" />
      <ref role="20lvS9" node="5$ePKDHOLfY" resolve="Type" />
    </node>
  </node>
  <node concept="1TIwiD" id="5$ePKDHOLg3">
    <property role="EcuMT" value="6417302958841730051" />
    <property role="TrG5h" value="ListType" />
    <property role="3GE5qa" value="types" />
    <property role="34LRSv" value="list" />
    <property role="R4oN_" value="any number of values of one type" />
    <ref role="1TJDcQ" node="5$ePKDHOLfY" resolve="Type" />
    <node concept="1TJgyj" id="5$ePKDHOLg4" role="1TKVEi">
      <property role="IQ2ns" value="6417302958841730052" />
      <property role="20lmBu" value="fLJjDmT/aggregation" />
      <property role="20kJfa" value="item" />
      <property role="20lbJX" value="fLJekj4/_1" />
      <ref role="20lvS9" node="5$ePKDHOLfY" resolve="Type" />
    </node>
  </node>
  <node concept="1TIwiD" id="5$ePKDHOLg5">
    <property role="EcuMT" value="6417302958841730053" />
    <property role="TrG5h" value="TupleType" />
    <property role="3GE5qa" value="types" />
    <property role="34LRSv" value="tuple" />
    <property role="R4oN_" value="a fixed row of values" />
    <ref role="1TJDcQ" node="5$ePKDHOLfY" resolve="Type" />
    <node concept="1TJgyj" id="5$ePKDHOLg6" role="1TKVEi">
      <property role="IQ2ns" value="6417302958841730054" />
      <property role="20lmBu" value="fLJjDmT/aggregation" />
      <property role="20kJfa" value="items" />
      <property role="20lbJX" value="fLJekj6/_1__n" />
      <ref role="20lvS9" node="5$ePKDHOLfY" resolve="Type" />
    </node>
  </node>
  <node concept="1TIwiD" id="5$ePKDHOLg7">
    <property role="EcuMT" value="6417302958841730055" />
    <property role="TrG5h" value="RecordType" />
    <property role="3GE5qa" value="types" />
    <property role="34LRSv" value="record" />
    <property role="R4oN_" value="named values" />
    <ref role="1TJDcQ" node="5$ePKDHOLfY" resolve="Type" />
    <node concept="1TJgyj" id="5$ePKDHOLg8" role="1TKVEi">
      <property role="IQ2ns" value="6417302958841730056" />
      <property role="20lmBu" value="fLJjDmT/aggregation" />
      <property role="20kJfa" value="fields" />
      <property role="20lbJX" value="fLJekj6/_1__n" />
      <ref role="20lvS9" node="5$ePKDHOLg9" resolve="RecordField" />
    </node>
  </node>
  <node concept="1TIwiD" id="5$ePKDHOLg9">
    <property role="EcuMT" value="6417302958841730057" />
    <property role="TrG5h" value="RecordField" />
    <property role="3GE5qa" value="types" />
    <property role="34LRSv" value="field" />
    <property role="R4oN_" value="one named value of a record" />
    <ref role="1TJDcQ" to="tpck:gw2VY9q" resolve="BaseConcept" />
    <node concept="PrWs8" id="5$ePKDHOLga" role="PzmwI">
      <ref role="PrY4T" to="tpck:h0TrEE$" resolve="INamedConcept" />
    </node>
    <node concept="1TJgyj" id="5$ePKDHOLgb" role="1TKVEi">
      <property role="IQ2ns" value="6417302958841730059" />
      <property role="20lmBu" value="fLJjDmT/aggregation" />
      <property role="20kJfa" value="type" />
      <property role="20lbJX" value="fLJekj4/_1" />
      <ref role="20lvS9" node="5$ePKDHOLfY" resolve="Type" />
    </node>
  </node>
  <node concept="1TIwiD" id="5$ePKDHOLgc">
    <property role="EcuMT" value="6417302958841730060" />
    <property role="TrG5h" value="EnumType" />
    <property role="3GE5qa" value="types" />
    <property role="34LRSv" value="enum" />
    <property role="R4oN_" value="one of some names" />
    <ref role="1TJDcQ" node="5$ePKDHOLfY" resolve="Type" />
    <node concept="1TJgyj" id="5$ePKDHOLgd" role="1TKVEi">
      <property role="IQ2ns" value="6417302958841730061" />
      <property role="20lmBu" value="fLJjDmT/aggregation" />
      <property role="20kJfa" value="cases" />
      <property role="20lbJX" value="fLJekj6/_1__n" />
      <ref role="20lvS9" node="5$ePKDHOLgg" resolve="Case" />
    </node>
  </node>
  <node concept="1TIwiD" id="5$ePKDHOLge">
    <property role="EcuMT" value="6417302958841730062" />
    <property role="TrG5h" value="FlagsType" />
    <property role="3GE5qa" value="types" />
    <property role="34LRSv" value="flags" />
    <property role="R4oN_" value="any of some names" />
    <ref role="1TJDcQ" node="5$ePKDHOLfY" resolve="Type" />
    <node concept="1TJgyj" id="5$ePKDHOLgf" role="1TKVEi">
      <property role="IQ2ns" value="6417302958841730063" />
      <property role="20lmBu" value="fLJjDmT/aggregation" />
      <property role="20kJfa" value="cases" />
      <property role="20lbJX" value="fLJekj6/_1__n" />
      <ref role="20lvS9" node="5$ePKDHOLgg" resolve="Case" />
    </node>
  </node>
  <node concept="1TIwiD" id="5$ePKDHOLgg">
    <property role="EcuMT" value="6417302958841730064" />
    <property role="TrG5h" value="Case" />
    <property role="3GE5qa" value="types" />
    <property role="34LRSv" value="case" />
    <property role="R4oN_" value="one name of an enum or of flags" />
    <ref role="1TJDcQ" to="tpck:gw2VY9q" resolve="BaseConcept" />
    <node concept="PrWs8" id="5$ePKDHOLgh" role="PzmwI">
      <ref role="PrY4T" to="tpck:h0TrEE$" resolve="INamedConcept" />
    </node>
    <node concept="PrWs8" id="5$ePKDHOLgQ" role="PzmwI">
      <ref role="PrY4T" node="5$ePKDHOLgD" resolve="ICase" />
    </node>
  </node>
  <node concept="1TIwiD" id="5$ePKDHOLgi">
    <property role="EcuMT" value="6417302958841730066" />
    <property role="TrG5h" value="VariantType" />
    <property role="3GE5qa" value="types" />
    <property role="34LRSv" value="variant" />
    <property role="R4oN_" value="one of some cases, each with its own payload" />
    <ref role="1TJDcQ" node="5$ePKDHOLfY" resolve="Type" />
    <node concept="1TJgyj" id="5$ePKDHOLgj" role="1TKVEi">
      <property role="IQ2ns" value="6417302958841730067" />
      <property role="20lmBu" value="fLJjDmT/aggregation" />
      <property role="20kJfa" value="cases" />
      <property role="20lbJX" value="fLJekj6/_1__n" />
      <ref role="20lvS9" node="5$ePKDHOLgk" resolve="VariantCase" />
    </node>
  </node>
  <node concept="1TIwiD" id="5$ePKDHOLgk">
    <property role="EcuMT" value="6417302958841730068" />
    <property role="TrG5h" value="VariantCase" />
    <property role="3GE5qa" value="types" />
    <property role="34LRSv" value="case" />
    <property role="R4oN_" value="one case of a variant, with a payload if it has a type" />
    <ref role="1TJDcQ" to="tpck:gw2VY9q" resolve="BaseConcept" />
    <node concept="PrWs8" id="5$ePKDHOLgl" role="PzmwI">
      <ref role="PrY4T" to="tpck:h0TrEE$" resolve="INamedConcept" />
    </node>
    <node concept="1TJgyj" id="5$ePKDHOLgm" role="1TKVEi">
      <property role="IQ2ns" value="6417302958841730070" />
      <property role="20lmBu" value="fLJjDmT/aggregation" />
      <property role="20kJfa" value="type" />
      <ref role="20lvS9" node="5$ePKDHOLfY" resolve="Type" />
    </node>
    <node concept="PrWs8" id="5$ePKDHOLgR" role="PzmwI">
      <ref role="PrY4T" node="5$ePKDHOLgD" resolve="ICase" />
    </node>
  </node>
  <node concept="1TIwiD" id="5$ePKDHOLgn">
    <property role="EcuMT" value="6417302958841730071" />
    <property role="TrG5h" value="ResultType" />
    <property role="3GE5qa" value="types" />
    <property role="34LRSv" value="result" />
    <property role="R4oN_" value="success or failure, each with an optional payload" />
    <ref role="1TJDcQ" node="5$ePKDHOLfY" resolve="Type" />
    <node concept="1TJgyj" id="5$ePKDHOLgo" role="1TKVEi">
      <property role="IQ2ns" value="6417302958841730072" />
      <property role="20lmBu" value="fLJjDmT/aggregation" />
      <property role="20kJfa" value="ok" />
      <ref role="20lvS9" node="5$ePKDHOLfY" resolve="Type" />
    </node>
    <node concept="1TJgyj" id="5$ePKDHOLgp" role="1TKVEi">
      <property role="IQ2ns" value="6417302958841730073" />
      <property role="20lmBu" value="fLJjDmT/aggregation" />
      <property role="20kJfa" value="err" />
      <ref role="20lvS9" node="5$ePKDHOLfY" resolve="Type" />
    </node>
  </node>
  <node concept="1TIwiD" id="5$ePKDHOLgq">
    <property role="EcuMT" value="6417302958841730074" />
    <property role="TrG5h" value="BoolType" />
    <property role="3GE5qa" value="types.primitive" />
    <property role="34LRSv" value="bool" />
    <property role="R4oN_" value="true or false" />
    <ref role="1TJDcQ" node="5$ePKDHOLfY" resolve="Type" />
  </node>
  <node concept="1TIwiD" id="5$ePKDHOLgr">
    <property role="EcuMT" value="6417302958841730075" />
    <property role="TrG5h" value="StringType" />
    <property role="3GE5qa" value="types.primitive" />
    <property role="34LRSv" value="string" />
    <property role="R4oN_" value="Unicode text" />
    <ref role="1TJDcQ" node="5$ePKDHOLfY" resolve="Type" />
  </node>
  <node concept="1TIwiD" id="5$ePKDHOLgs">
    <property role="EcuMT" value="6417302958841730076" />
    <property role="TrG5h" value="CharType" />
    <property role="3GE5qa" value="types.primitive" />
    <property role="34LRSv" value="char" />
    <property role="R4oN_" value="one Unicode scalar value" />
    <ref role="1TJDcQ" node="5$ePKDHOLfY" resolve="Type" />
  </node>
  <node concept="1TIwiD" id="5$ePKDHOLgt">
    <property role="EcuMT" value="6417302958841730077" />
    <property role="TrG5h" value="U8Type" />
    <property role="3GE5qa" value="types.primitive" />
    <property role="34LRSv" value="u8" />
    <property role="R4oN_" value="an unsigned 8-bit integer" />
    <ref role="1TJDcQ" node="5$ePKDHOLfY" resolve="Type" />
  </node>
  <node concept="1TIwiD" id="5$ePKDHOLgu">
    <property role="EcuMT" value="6417302958841730078" />
    <property role="TrG5h" value="U16Type" />
    <property role="3GE5qa" value="types.primitive" />
    <property role="34LRSv" value="u16" />
    <property role="R4oN_" value="an unsigned 16-bit integer" />
    <ref role="1TJDcQ" node="5$ePKDHOLfY" resolve="Type" />
  </node>
  <node concept="1TIwiD" id="5$ePKDHOLgv">
    <property role="EcuMT" value="6417302958841730079" />
    <property role="TrG5h" value="U32Type" />
    <property role="3GE5qa" value="types.primitive" />
    <property role="34LRSv" value="u32" />
    <property role="R4oN_" value="an unsigned 32-bit integer" />
    <ref role="1TJDcQ" node="5$ePKDHOLfY" resolve="Type" />
  </node>
  <node concept="1TIwiD" id="5$ePKDHOLgw">
    <property role="EcuMT" value="6417302958841730080" />
    <property role="TrG5h" value="U64Type" />
    <property role="3GE5qa" value="types.primitive" />
    <property role="34LRSv" value="u64" />
    <property role="R4oN_" value="an unsigned 64-bit integer" />
    <ref role="1TJDcQ" node="5$ePKDHOLfY" resolve="Type" />
  </node>
  <node concept="1TIwiD" id="5$ePKDHOLgx">
    <property role="EcuMT" value="6417302958841730081" />
    <property role="TrG5h" value="S8Type" />
    <property role="3GE5qa" value="types.primitive" />
    <property role="34LRSv" value="s8" />
    <property role="R4oN_" value="a signed 8-bit integer" />
    <ref role="1TJDcQ" node="5$ePKDHOLfY" resolve="Type" />
  </node>
  <node concept="1TIwiD" id="5$ePKDHOLgy">
    <property role="EcuMT" value="6417302958841730082" />
    <property role="TrG5h" value="S16Type" />
    <property role="3GE5qa" value="types.primitive" />
    <property role="34LRSv" value="s16" />
    <property role="R4oN_" value="a signed 16-bit integer" />
    <ref role="1TJDcQ" node="5$ePKDHOLfY" resolve="Type" />
  </node>
  <node concept="1TIwiD" id="5$ePKDHOLgz">
    <property role="EcuMT" value="6417302958841730083" />
    <property role="TrG5h" value="S32Type" />
    <property role="3GE5qa" value="types.primitive" />
    <property role="34LRSv" value="s32" />
    <property role="R4oN_" value="a signed 32-bit integer" />
    <ref role="1TJDcQ" node="5$ePKDHOLfY" resolve="Type" />
  </node>
  <node concept="1TIwiD" id="5$ePKDHOLg$">
    <property role="EcuMT" value="6417302958841730084" />
    <property role="TrG5h" value="S64Type" />
    <property role="3GE5qa" value="types.primitive" />
    <property role="34LRSv" value="s64" />
    <property role="R4oN_" value="a signed 64-bit integer" />
    <ref role="1TJDcQ" node="5$ePKDHOLfY" resolve="Type" />
  </node>
  <node concept="1TIwiD" id="5$ePKDHOLg_">
    <property role="EcuMT" value="6417302958841730085" />
    <property role="TrG5h" value="F32Type" />
    <property role="3GE5qa" value="types.primitive" />
    <property role="34LRSv" value="f32" />
    <property role="R4oN_" value="a finite 32-bit float" />
    <ref role="1TJDcQ" node="5$ePKDHOLfY" resolve="Type" />
  </node>
  <node concept="1TIwiD" id="5$ePKDHOLgA">
    <property role="EcuMT" value="6417302958841730086" />
    <property role="TrG5h" value="F64Type" />
    <property role="3GE5qa" value="types.primitive" />
    <property role="34LRSv" value="f64" />
    <property role="R4oN_" value="a finite 64-bit float" />
    <ref role="1TJDcQ" node="5$ePKDHOLfY" resolve="Type" />
  </node>
  <node concept="PlHQZ" id="5$ePKDHOLgB">
    <property role="EcuMT" value="6417302958841730087" />
    <property role="TrG5h" value="IStyled" />
    <property role="3GE5qa" value="styles" />
    <property role="R4oN_" value="says how its value reads" />
    <node concept="1TJgyi" id="5$ePKDHOLgS" role="1TKVEl">
      <property role="IQ2nx" value="6417302958841730104" />
      <property role="TrG5h" value="format" />
      <ref role="AX2Wp" node="5$ePKDHOLgC" resolve="Format" />
    </node>
    <node concept="1TJgyi" id="5$ePKDHOLgT" role="1TKVEl">
      <property role="IQ2nx" value="6417302958841730105" />
      <property role="TrG5h" value="unit" />
      <ref role="AX2Wp" to="tpck:fKAOsGN" resolve="string" />
    </node>
    <node concept="1TJgyi" id="5$ePKDHOLgU" role="1TKVEl">
      <property role="IQ2nx" value="6417302958841730106" />
      <property role="TrG5h" value="decimals" />
      <ref role="AX2Wp" to="tpck:fKAQMTA" resolve="integer" />
    </node>
    <node concept="1TJgyj" id="5$ePKDHOLgV" role="1TKVEi">
      <property role="IQ2ns" value="6417302958841730107" />
      <property role="20lmBu" value="fLJjDmT/aggregation" />
      <property role="20kJfa" value="cases" />
      <property role="20lbJX" value="fLJekj5/_0__n" />
      <ref role="20lvS9" node="5$ePKDHOLgE" resolve="CaseStyle" />
    </node>
  </node>
  <node concept="25R3W" id="5$ePKDHOLgC">
    <property role="3F6X1D" value="6417302958841730088" />
    <property role="TrG5h" value="Format" />
    <property role="3GE5qa" value="styles" />
    <ref role="1H5jkz" node="5$ePKDHOLgW" resolve="plain" />
    <node concept="25R33" id="5$ePKDHOLgW" role="25R1y">
      <property role="3tVfz5" value="6417302958841730108" />
      <property role="TrG5h" value="plain" />
    </node>
    <node concept="25R33" id="5$ePKDHOLgX" role="25R1y">
      <property role="3tVfz5" value="6417302958841730109" />
      <property role="TrG5h" value="multiline" />
    </node>
    <node concept="25R33" id="5$ePKDHOLgY" role="25R1y">
      <property role="3tVfz5" value="6417302958841730110" />
      <property role="TrG5h" value="code" />
    </node>
    <node concept="25R33" id="5$ePKDHOLgZ" role="25R1y">
      <property role="3tVfz5" value="6417302958841730111" />
      <property role="TrG5h" value="secret" />
    </node>
    <node concept="25R33" id="5$ePKDHOLh0" role="25R1y">
      <property role="3tVfz5" value="6417302958841730112" />
      <property role="TrG5h" value="url" />
    </node>
    <node concept="25R33" id="5$ePKDHOLh1" role="25R1y">
      <property role="3tVfz5" value="6417302958841730113" />
      <property role="TrG5h" value="date" />
    </node>
    <node concept="25R33" id="5$ePKDHOLh2" role="25R1y">
      <property role="3tVfz5" value="6417302958841730114" />
      <property role="TrG5h" value="timestamp" />
    </node>
    <node concept="25R33" id="5$ePKDHOLh3" role="25R1y">
      <property role="3tVfz5" value="6417302958841730115" />
      <property role="TrG5h" value="percent" />
    </node>
    <node concept="25R33" id="5$ePKDHOLh4" role="25R1y">
      <property role="3tVfz5" value="6417302958841730116" />
      <property role="TrG5h" value="bytes" />
    </node>
  </node>
  <node concept="PlHQZ" id="5$ePKDHOLgD">
    <property role="EcuMT" value="6417302958841730089" />
    <property role="TrG5h" value="ICase" />
    <property role="3GE5qa" value="styles" />
    <property role="R4oN_" value="a case of an enum, flags or a variant" />
    <node concept="PrWs8" id="5$ePKDHOLh5" role="PrDN$">
      <ref role="PrY4T" to="tpck:h0TrEE$" resolve="INamedConcept" />
    </node>
  </node>
  <node concept="1TIwiD" id="5$ePKDHOLgE">
    <property role="EcuMT" value="6417302958841730090" />
    <property role="TrG5h" value="CaseStyle" />
    <property role="3GE5qa" value="styles" />
    <property role="34LRSv" value="style" />
    <property role="R4oN_" value="how one case reads" />
    <ref role="1TJDcQ" to="tpck:gw2VY9q" resolve="BaseConcept" />
    <node concept="1TJgyi" id="5$ePKDHOLh6" role="1TKVEl">
      <property role="IQ2nx" value="6417302958841730118" />
      <property role="TrG5h" value="label" />
      <ref role="AX2Wp" to="tpck:fKAOsGN" resolve="string" />
    </node>
    <node concept="1TJgyi" id="5$ePKDHOLh7" role="1TKVEl">
      <property role="IQ2nx" value="6417302958841730119" />
      <property role="TrG5h" value="tone" />
      <ref role="AX2Wp" node="5$ePKDHOLgF" resolve="Tone" />
    </node>
    <node concept="1TJgyj" id="5$ePKDHOLh8" role="1TKVEi">
      <property role="IQ2ns" value="6417302958841730120" />
      <property role="20kJfa" value="case" />
      <property role="20lbJX" value="fLJekj4/_1" />
      <ref role="20lvS9" node="5$ePKDHOLgD" resolve="ICase" />
    </node>
  </node>
  <node concept="25R3W" id="5$ePKDHOLgF">
    <property role="3F6X1D" value="6417302958841730091" />
    <property role="TrG5h" value="Tone" />
    <property role="3GE5qa" value="styles" />
    <ref role="1H5jkz" node="5$ePKDHOLh9" resolve="plain" />
    <node concept="25R33" id="5$ePKDHOLh9" role="25R1y">
      <property role="3tVfz5" value="6417302958841730121" />
      <property role="TrG5h" value="plain" />
    </node>
    <node concept="25R33" id="5$ePKDHOLha" role="25R1y">
      <property role="3tVfz5" value="6417302958841730122" />
      <property role="TrG5h" value="good" />
    </node>
    <node concept="25R33" id="5$ePKDHOLhb" role="25R1y">
      <property role="3tVfz5" value="6417302958841730123" />
      <property role="TrG5h" value="warning" />
    </node>
    <node concept="25R33" id="5$ePKDHOLhc" role="25R1y">
      <property role="3tVfz5" value="6417302958841730124" />
      <property role="TrG5h" value="bad" />
    </node>
    <node concept="25R33" id="5$ePKDHOLhd" role="25R1y">
      <property role="3tVfz5" value="6417302958841730125" />
      <property role="TrG5h" value="info" />
    </node>
  </node>
  <node concept="1TIwiD" id="5$ePKDHOLgG">
    <property role="EcuMT" value="6417302958841730092" />
    <property role="TrG5h" value="CaseReference" />
    <property role="3GE5qa" value="intents" />
    <property role="R4oN_" value="a case for which the button of an intent shows" />
    <ref role="1TJDcQ" to="tpck:gw2VY9q" resolve="BaseConcept" />
    <node concept="1TJgyj" id="5$ePKDHOLhe" role="1TKVEi">
      <property role="IQ2ns" value="6417302958841730126" />
      <property role="20kJfa" value="case" />
      <property role="20lbJX" value="fLJekj4/_1" />
      <ref role="20lvS9" node="5$ePKDHOLgD" resolve="ICase" />
    </node>
  </node>
</model>

