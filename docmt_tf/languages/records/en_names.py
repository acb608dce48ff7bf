"""How an English text shows that Hope or Baker is a name. The lists are model-written."""

from docmt_tf.languages.record import Names, any_of, word_set

# As common nouns, these cannot be a subject without an article.
_COUNT_NOUNS = """
Archer Baker Barber Bell Bill Bird Bishop Bob Brook Bud Bush Butcher Butler Carol Carpenter Carter
Chase Cherry Chip Chuck Cliff Cook Cooper Daisy Dale Dean Drew Duke Earl Farmer Fern Field Fisher
Fox Gardener Gates Glen Grant Hall Hawk Hill Holly Hunter Iris Ivy Jack Jay Jean Ken Kit Knight Lamb
Lance Lane Lily Mark Mason Mike Miles Miller Nick Olive Page Pat Pearl Penny Piper Poppy Porter
Potter Ray Reed Rick River Rob Robin Rod Rose Ruby Sally Shepherd Smith Sue Taylor Turner Victor
Violet Wade Walker Ward Weaver Wells Will Willow Wolf Woods Wren
"""
_OTHER_WORDS = """
Amber April Ash August Autumn Basil Black Blossom Brown Buddy Candy Charity Clay Crystal Dawn
Destiny Faith Frank Frost Ginger Grace Gray Green Grey Guy Harmony Hazel Heather Hope Jade Jasmine
Joy June Liberty Max May Melody Mercy Misty Patience Pepper Price Prudence Rain Rice Rich Rocky
Rusty Sage Sandy Scarlet Sky Snow Star Stone Storm Summer Sunny Swift White Winter Wood Young
"""
COMMON_NOUN_NAMES = frozenset(f"{_COUNT_NOUNS} {_OTHER_WORDS}".split())
# Before another capital or after "in", these are seldom names.
_ALSO_WITH_A_CAPITAL = {"April", "May", "June", "August", "Black", "White", "Green", "Star", "Hall"}
_ALSO_WITH_A_CAPITAL |= {"River", "Hill", "Lane", "Duke", "Earl", "Bishop", "Dean", "Page", "Field"}
# What people are called by, what a translation says in its own words, and what opens a sentence.
_CALLED_BY = """
Admiral Agent All Angel Aunt Auntie Babe Baby Boss Boy Boys Brother Captain Chair Chairman
Chairwoman Chancellor Chief Child Children Class Coach Colleagues Colonel Commander Commissioner
Congressman Councillor Cousin Customer Dad Daddy Darling Daughter Dear Detective Director Doc Doctor
Earth English Everybody Everyone Father Folks French Friend Friends General Gentlemen German Girl
Girls God Governor Grandfather Grandma Grandmother Grandpa Granny Guys Highness Honey Honor Honour
Inspector Judge Kid Kids King Ladies Lady Lieutenant Lord Love Madam Madame Majesty Major Mama Man
Master Mayor Minister Miss Mister Mom Mommy Moon Mother Mr Mrs Ms Mum Mummy Nurse Officer Papa
People President Prime Prince Princess Professor Queen Reader Secretary Senator Sergeant Sheriff Sir
Sister Son Speaker Sun Sweetheart Sweetie Teacher Team The There Uncle User Vice World You Monday
Tuesday Wednesday Thursday Friday Saturday Sunday Africa America Europe Assistant An And As At But
For He Her His How If In Is It Its My No Not Of On One Or Our She So That Their Then They This To We
What When Where Who Why With Yes Your
"""
_OTHER_LABELS = """
Price January February March July September October November December Disclaimer Copyright
"""
# In a speaker's label, these say what someone is, not who.
_ROLES = """
ACTOR ADMIRAL AGENT ANCHOR ANNOUNCER ATTENDANT AUDIENCE AUNT BOY CALLER CAPTAIN CHILD CHOIR CLERK
COACH COLONEL COMMANDER COMPUTER CORRESPONDENT CROWD DETECTIVE DIRECTOR DISPATCHER DOCTOR DR DRIVER
FATHER GENERAL GIRL GOVERNOR GUARD GUEST GUIDE HOST INSPECTOR INTERPRETER INTERVIEWER JOURNALIST
JUDGE KING LADY LAWYER LIEUTENANT LORD MAJOR MAN MANAGER MAYOR MEN MINISTER MISS MODERATOR MOTHER MR
MRS MS NARRATOR NEWSREADER NURSE OFFICER OFFICIAL OPERATOR PILOT POLICE POLICEMAN PRESENTER
PRESIDENT PRIEST PRINCE PRINCESS PROFESSOR QUEEN RADIO REPORTER SAILOR SENATOR SERGEANT SHERIFF
SINGER SIR SOLDIER SPEAKER SPOKESMAN STUDENT TEACHER TOURIST TRANSLATOR UNCLE VOICE VOICES WAITER
WAITRESS WOMAN WOMEN WORKER
"""

_NAME = r"\p{Lu}\p{Ll}+"
_LISTED, _MOSTLY_NAMES = any_of(COMMON_NOUN_NAMES), any_of(COMMON_NOUN_NAMES - _ALSO_WITH_A_CAPITAL)
_START = r"""(?:^|[.!?:] )["“'‘(–—-]* ?"""
_HUMAN_VERB = (
    "(?:said|says|asked|asks|replied|answered|told|tells|called|calls|smiled|smiles|laughed|nodded"
    "|shrugged|sighed|shouted|whispered|cried|wrote|knew|knows|thought|thinks|wanted|wants|liked"
    "|likes|loved|loves|saw|heard|looked|walked|went|sat|bought|ate|married|lives in|and I)"
)
_FINITE_VERB = (
    r"(?:is|was|has|had|does|did|can|could|will|would|came|got|took|left|ran|[a-z]{2,}ed)"
)
_OBJECT = "(?:you|your|it|we|they|he|she|the|an?|my|our|all|that|this|these|there|to|so|not|I)"
_DETERMINER = "(?:[Tt]he|[Aa]n?|[Tt]his|[Mm]y|[Yy]our|[Hh]is|[Oo]ur|[Tt]heir|[Nn]o)"
# An alternative's group is the name. The first two pass over "the Baker" and "Fine, Hope you can".
_EVIDENCE = "|".join(
    [
        rf"(?:^| ){_DETERMINER} (?:{_LISTED})\b",
        rf"(?:^| )\pL+, (?:Hope|Mark|May|Will) {_OBJECT}\b",
        rf"\b(?:(?:Mr|Mrs|Ms|Dr)\.?|Miss|Aunt|Uncle|named|name is|name['’]s) ({_NAME})(?:\PL|$)",
        rf"\b(?:said|asked|replied|answered|whispered|shouted) ({_LISTED})\b",
        rf", ({_LISTED})(?:[.!?]|$)",
        rf"\b({_LISTED}) {_HUMAN_VERB}\b",
        rf"{_START}({any_of(_COUNT_NOUNS)})(?: {_FINITE_VERB}\b|['’]s\b|,)",
        rf"{_START}({_MOSTLY_NAMES}), (?:[a-z]+ (?:you|me|we|here)|I|you|please|wait|look|come)\b",
        rf"(?:^| )(?:\p{{Ll}}+,?|\p{{Lu}}\p{{Ll}}*,|Tell|Ask|Call|Is|Was|Did|Does|Has|And|But|When)"
        rf" ({_MOSTLY_NAMES})\b",
    ]
)
_TO_TYPE = (
    r"(?i:typ(?:e|es|ed|ing)(?: in)?|enter(?:ing)?|write|press|hit|reply(?: with)?|text|send)"
)
_KIND_OF_KEYWORD = (
    "(?:word|keyword|command|statement|clause|request|method|key|button|option|flag|value)s?"
)
_AFTER_TYPING = (
    r" (?:to|in|into|below|above|here|and|or|if|for|at|on|when|then|again)\b.*| ?[^\pL ].*|"
)
_QUOTE = "[\"“'‘]?"
_AROUND_KEYWORD = (
    (rf"(?:.*\PL)?(?:{_TO_TYPE}|(?i:set)(?: \S+){{0,3}} to):? {_QUOTE}", _AFTER_TYPING),
    (rf"(?:.*\PL)?(?i:the) {_KIND_OF_KEYWORD} {_QUOTE}", ".*"),
    (r"(?:.*\PL)?(?i:the|an?) ", r" (?:keyword|command|statement|clause|request|method|key)s?\b.*"),
)

NAMES = Names(
    evidence=_EVIDENCE,
    never=word_set(_CALLED_BY),
    determiner=_DETERMINER,
    object=_OBJECT,
    asking_verbs="Will|May",
    predicate=r"(?:is|was|has|had|said|says|and|[a-z]+ed)",
    months="April|May|June|August",
    before_a_month="(?:in|of|until|since|last|next)",
    around_keyword=_AROUND_KEYWORD,
    also_words=COMMON_NOUN_NAMES,
    other_labels=word_set(_OTHER_LABELS) | _ALSO_WITH_A_CAPITAL,
    roles=word_set(_ROLES),
    whereabouts="(?:ON|IN|OVER|FROM|VIA|THROUGH|TO|AND)",
)
