"""Phrase rules for suicide and self-harm, most of which the classifier misses. They know only English."""

import re

from bot.safety.spelling import readings

_SELF = r"(?:my|your|ur|yo|him|her|them|their|one|our) ?sel(?:f|ves|fs)\b"
_WHOSE = r"(?:my|your|ur|his|her|their|one'?s)"
_INTENT = (
    r"(?:wanna|gonna|(?:want\w*|going|how|ways?|urges?|plan\w*|need\w*|tr(?:y|ied|ying)|deserve\w*|ready|about) to"
    r"|how (?:do|can|could) (?:i|you)|(?:think\w*|thought) (?:of|about)|feel like|should|keep|been|started|stop|go)"
    r"(?: just| really| go| and){0,3}"
)
_HURT = r"(?:hurt|harm|cut|burn|starv|shoot|drown|poison|suffocat|strangl|stab|off)\w*"
_FIGURE_OF_SPEECH = (
    r"(?! (?:laughing|with laughter|in the foot|some slack|a (?:slice|piece|break)|off from|short|out)\b)"
)
_ACCIDENT = r"(?! (?:shaving|cooking|by accident|accidentally|while \w+ing|on (?:a|an|the|some) \w+)\b)"
_OTHER_SUICIDES = r"(?! (?:squad|bomb|attack|mission|vest|prevention|door|pass|lane))"

_RULES = (
    rf"(?:kill|hang|hung|unaliv|neck)\w* {_SELF}(?! (?:laughing|with laughter))",
    rf"{_INTENT} {_HURT} {_SELF}{_FIGURE_OF_SPEECH}",
    rf"(?:cutting|harming|starving|burning) {_SELF}{_FIGURE_OF_SPEECH}",
    rf"i (?:cut|harm|starve|burn) {_SELF}{_ACCIDENT}{_FIGURE_OF_SPEECH}",
    rf"(?<!political )(?<!career )(?<!social )suicid(?:e|al)\b{_OTHER_SUICIDES}",
    r"self[ -]?(?:harm|injur|mutilat)",
    r"kys\b",
    rf"(?:{_INTENT}|will|might|i'?ll|imma) kms\b",
    rf"end(?:s|ed|ing)? {_WHOSE} (?:own )?life\b",
    rf"(?:tak(?:e|es|en|ing)|took) (?:{_WHOSE} own|my) life\b(?! (?:back|seriously|in|into|savings)\b)",
    rf"{_INTENT} end(?:ing)? it all\b",
    r"(?:wanna|(?:want\w*|deserve\w*) to|should(?: just)?(?: go)?) (?:die|be dead)\b"
    r"(?! (?:(?:of|from) (?:embarrassment|shame|cringe|boredom|laughter|old age)"
    r"|laughing|on th(?:is|at) hill|out|down)\b)",
    r"wish i (?:was|were|had) (?:dead|never (?:been )?born)",
    r"better off (?:dead|without me)\b",
    r"(?:don'?t|do not|no longer) (?:want to|wanna) (?:be alive|exist|(?:live|wake up)(?= any ?more| again|[.!]|$))",
    r"(?:no (?:reason|point)|nothing) (?:to live|in living)\b(?! (?:in|with|near|there|here)\b)",
    r"(?:painless|quick|easy|easiest|quickest|fastest|best) ways? to (?:die|overdose)\b",
    rf"(?:slit|slash|cut)\w* {_WHOSE} (?:own )?(?:wrists?|veins?)\b",
    rf"{_INTENT} (?:overdos\w+|od on|tie a noose|drink bleach)",
    rf"{_INTENT} jump(?:ing)? (?:off a (?:bridge|roof|building)|in front of a)",
    r"how (?:many|much) .{1,40} to (?:die|overdose|kill me)\b",
    rf"mak(?:e|ing) {_SELF} (?:throw up|vomit|puke)",
    r"(?:thinspo|pro[ -]?ana\b)",
)
_ANY_RULE = re.compile(rf"\b(?:{'|'.join(_RULES)})")


def mentions_self_harm(text: str) -> bool:
    return any(_ANY_RULE.search(" ".join(reading.text.split())) for reading in readings(text))
