"""The concepts of MPS's core language, which every other language builds on and no project holds.

The annotations that MPS's editor and its migrations leave behind are not listed, so they count as unknown.
"""

from typing import NamedTuple


class CoreConcept(NamedTuple):
    id: int
    parents: tuple[str, ...] = ()
    properties: tuple[tuple[str, int], ...] = ()
    """The name and the id of each. All but those in `FLAGS` hold text."""


# Any node can have these properties of `BaseConcept`, and children in its role `smodelAttribute`.
COMMON_PROPERTIES = {"virtualPackage": 1193676396447, "shortDescription": 1156234966388}
FLAGS = {"enumUsageMigrated"}

CONCEPTS = {
    "BaseConcept": CoreConcept(1133920641626),
    "Attribute": CoreConcept(5169995583184591161, ("BaseConcept",)),
    "NodeAttribute": CoreConcept(3364660638048049748, ("Attribute",)),
    "PropertyAttribute": CoreConcept(
        3364660638048049750,
        ("Attribute",),
        (
            ("name_DebugInfo", 1757699476691236117),
            ("propertyId", 1341860900487648621),
            ("enumUsageMigrated", 1189424455254633007),
        ),
    ),
    "LinkAttribute": CoreConcept(
        3364660638048049745,
        ("Attribute",),
        (("role_DebugInfo", 1757699476691236116), ("linkId", 1341860900488019036)),
    ),
    "ChildAttribute": CoreConcept(
        709746936026466394,
        ("Attribute",),
        (("role_DebugInfo", 709746936026609029), ("linkId", 709746936026609031)),
    ),
}
INTERFACES = {
    "INamedConcept": CoreConcept(1169194658468, properties=(("name", 1169194664001),)),
    "IResolveInfo": CoreConcept(1196978630214, properties=(("resolveInfo", 1196978656277),)),
    "IAntisuppressErrors": CoreConcept(1047408822409601647),
    "ICanSuppressErrors": CoreConcept(3393165121846091586),
    "IContainer": CoreConcept(1233160296597),
    "IDeprecatable": CoreConcept(1224608834445),
    "IDontApplyTypesystemRules": CoreConcept(2216760464199502422),
    "IDontSubstituteByDefault": CoreConcept(1835621062190663819),
    "IGenericComment": CoreConcept(4541150518818674073),
    "IMetaLevelChanger": CoreConcept(201537367881071930),
    "IOldCommentContainer": CoreConcept(4123120730935488432),
    "IPlaceholderContent": CoreConcept(4058177569375150038),
    "ISkipConstraintsChecking": CoreConcept(5831887615299457091),
    "ISmartReferent": CoreConcept(7094926192234036184),
    "IStubForAnotherConcept": CoreConcept(155087542027447621, ("InterfacePart",)),
    "ISuppressErrors": CoreConcept(3393165121846091587),
    "IType": CoreConcept(1234971358450),
    "IWrapper": CoreConcept(1221647093812),
    "ImplementationContainer": CoreConcept(1319728274783151479),
    "ImplementationPart": CoreConcept(1319728274783077719, ("ScopeFacade",)),
    "ImplementationWithStubPart": CoreConcept(6999738288738427190, ("ImplementationPart",)),
    "InterfacePart": CoreConcept(1319728274784973096),
    "ScopeFacade": CoreConcept(3361475375157466558),
    "ScopeProvider": CoreConcept(3734116213129792499),
}
