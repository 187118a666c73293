"""The phrases, in English and Chinese, that tell what kind of reply a text is."""

import re
from functools import cache
from typing import Literal, NamedTuple

Kind = Literal["correction", "guidance", "supplement"]

CLEAR, LIKELY = 0.85, 0.68


class Signal(NamedTuple):
    name: str
    kind: Kind
    meaning: str
    clear: str
    """Phrases that settle the matter on their own."""
    likely: str
    """Phrases that other kinds of reply also use."""


_CLAUSE_START = r"(?:^|(?<=[,:;，：]) ?)(?:(?:but|and|also|so|please|pls|just) )*"


@cache
def any_of(phrases: str) -> re.Pattern[str]:
    """Patterns stand on lines of their own or between ` | `. START starts a clause; NOT negates a verb."""
    patterns = re.split(r" \| |\s*\n\s*", phrases.strip())
    return re.compile("|".join(patterns).replace("START", _CLAUSE_START).replace("NOT", "(?: not|n'?t)"))


SIGNALS = (
    Signal(
        "denial",
        "correction",
        "denies the output",
        r"""
        \b(?:wrong(?:ly)?|incorrect(?:ly)?|mistaken?|misunderst\w+|misread|backwards|misleading|made up)\b
        (?:\bnot|n't)\s+(?:quite |really |the )?(?:right|correct|true|valid|equivalent|acceptable|the same)\b
        (?:\bnot|n't)\s+(?:what|how) (?:i|we)\b | ^(?:no|nope)\s*(?:[,.!:—-]|$) | \bfalse positive
        \b(?:revert|undo|roll back)\b | \b(?:put|change) \w+(?: \w+)? back\b | \bi didNOT ask
        \bshouldNOT have\b | \b(?:does|do)NOT exist | \bthere(?:'s| is) no such | \binverted\b | \boff.by.one
        \bdoNOT think (?:that|this|it)(?:'s| is) (?:right|correct) | \bthe other way (?:a)?round | ^not quite
        \b(?:does|did)NOT (?:\w+ly )?(?:fix|solve|address)\b | (?:\bnot|n't) (?:a |the )(?:real |proper )?fix
        ^不是的?(?:[，。！,]|$) | (?:完全|理解|逻辑|判断)错误 | ^错[，。！] | 没有?解决
        不对 | 不正确 | (?<![报出])错[了的] | 有误
        [搞弄写改用理解]错(?!误) | 是错 | 不是这样 | 不是这个 | 不是我[要想说]
        反了 | 误[删改报解] | 撤销 | 改回 | 回滚 | 还原 | 根本不 | 不存在 | 不等价
        """,
        r"""
        \byou(?:'ve| have)? (?:removed|deleted|dropped|changed|renamed|replaced|introduced|ignored)\b
        \b(?:changes|changed|alters) (?:the )?(?:behaviou?r|meaning|semantics) | \bwhy did you\b
        \b(?:typo|unnecessary|unrelated|redundant|restore|swallows?|leaks?|a bug)\b | \bno sense\b
        \byou(?:'ve| have)? (?:also |just )?(?:swapped|mixed|duplicated|added|put|used|edited|touched)\b
        \b(?:is|are|'s|way|far|much) too \w+
        \b(?:can't|cannot|must not|mustn't) (?:just )?(?!wait|see|tell)\w+
        \bi (?:asked|said|meant|wanted)\b | \b(?:says|said|claims) .{1,60} but\b | \bnot needed\b | ^nit\b
        ^(?:this|that|it) (?:will|would|now) (?!do|help|be (?:fine|good|great|useful))\w+ | \boverwritten\b
        \b(?:silently|no longer|lose|loses|lost|hides?|masks?|defeats?|discards?)\b | \bnot \w+ any ?more\b
        \bnow (?:gets?|is|are|returns?|runs?|goes|go|logs?|takes?)\b | \b(?:is|are) now (?!fine|green|fixed)
        \bthe (?:original|old|previous)(?: \w+)? (?:was|were|did|had|\w+ed)\b | \btake \w+ out\b
        \bwhy (?:is|are|was|were) | \b(?:will|would) (?:kill|break|fail|throw|crash|block|flood|never)\b
        \b(?:is|are|was|were|gets?) never\b | \b(?:unsafe|unused|unreachable|duplicated?|twice)\b
        会(?:丢|差|变慢|出|泄|死|覆盖|阻塞) | [弄搞删]没 | 被你 | 吞[掉了] | [得要须]保留 | 变了 | 泄[露漏]
        不能 | 不可以 | 太[高低长短大小多少宽严] | [会将]导致 | 我[要说]的是 | 不符合 | 不一致 | 重复了
        有问题 | 不行 | 不合适 | 不合理 | 没必要 | 多余 | 无关 | 你把 | 为什么要?[把删改] | 恢复
        不是.{1,30}[而，]是
        """,
    ),
    Signal(
        "missing",
        "correction",
        "says that something is missing",
        r"""
        \byou(?:'ve| have)? (?:also |still )?(?:missed|forgot(?:ten)?|skipped|omitted|overlooked|left|never)\b
        \b(?:is|are|'s|still|was|were) miss(?:ing|ed)\b | ^(?:missing|missed|forgot)\b | \bleft out\b
        \byou (?:did|have)NOT\b | \bincomplete\b | \b(?:got|was|were|is|are) (?:lost|dropped)\b
        \b(?:was|were|is|are|has|have)NOT (?:been )?(?:updated|handled|converted|imported|covered|changed)
        漏[了掉改写] | 遗漏 | 缺少 | 缺了 | 少了 | 忘[了记] | 不完整 | 不全 | 还没有?[改加处更]
        没有?(?:处理|更新|导入|考虑|改完) | 丢了 | 还[差少缺]
        """,
        r"""
        \bstill (?:has|have|uses?|calls?|says|prints?|there|needs?)\b | \b(?:missing|lacks)\b
        \bthere(?:'s| is| are) still\b | \bwhere(?:'s| is| are) the\b
        \b(?:does|do)NOT (?:handle|cover|check|include|account|match|close|preserve)\b | \bwhat about\b
        \b(?:there(?:'s| is| are)|has|have) no (?:test|check|import|handling|doc) | \bonly (?:did|fixed|half)
        还有.{0,12}没 | 还是.{0,6}旧 | 仍然 | 缺 | 没有?[加改写传删关]
        """,
    ),
    Signal(
        "should-be",
        "correction",
        "says what it should be",
        r"""
        \bshould(?:NOT)? (?:be|have|use|read|say|return|raise|call|stay|go|log)\b | \bsupposed to\b
        \b(?:must|has to|needs to|ought to) (?:be|stay|remain)\b | ^s/[^/]+/[^/]*/g?$
        \bthe (?:right|correct) \w+ is\b
        应该?[是为用改写放] | 应该返回 | 应当 | 不应 | 不该 | 正确的?(?:做法|写法)?是 | 才对
        """,
        r"""
        \binstead\b | \brather than\b
        \b(?:use|is|it's|want|meant?) [^,]{1,40}, not\b | \bi(?:'d have)? expected\b
        \bshould\b(?! (?:make|help|do it|work|speed|save|land))
        START(?:change|rename|replace|remove|drop)\b | START(?:doNOT|never) (?:use|add|log|catch|wrap|put)\b
        而不是 | 改成 | 改为 | 换成 | 改用 | 应该 | [删去]掉 | [不别]要?用
        """,
    ),
    Signal(
        "fails",
        "correction",
        "says that it fails when run",
        r"""
        \b(?:fails|failed|failing|crash(?:es|ed|ing)|breaks|broke|broken|hangs|segfaults|panics|deadlocks)\b
        \b(?:does|do|did|wo|will|is)NOT (?:even )?(?:work|compile|build|run|pass|start|parse|load)
        \bno longer (?:work|compile|build|run|pass|start)
        \b(?:tests?|checks?|builds?) (?:now |still )?fail\b
        \b(?:i get|i got|getting|throws|raises|gives) (?:an? )?\w*(?:error|exception)
        \b(?:is|went|are) red\b
        \btraceback \(most | \bblows? up\b | \b(?:it|this|that) (?:errors|throws|dies)\b | \berrors out\b
        \bnever (?:comes up|starts|returns|finishes)\b | \b(?:exits?|exited) with (?:code )?[1-9]
        出错 | 红了 | 起不来 | 用不了 | [跑行]起来不
        报错 | 失败了 | [行试译建]失败 | 跑不[通起了过] | [译试]不通?过 | 不能运行
        无法(?:运行|编译|启动|通过) | 崩溃 | 崩了 | 挂了 | 不生效 | 不工作
        """,
        r"""
        \b(?:regression|times out|fail|\w+error:) | \b(?:complains?|rejects)\b
        失败 | 抛出?.{0,20}异常 | 超时了 | 卡[住死] | 没有?通?过
        """,
    ),
    Signal(
        "scope",
        "correction",
        "says that it applies only in some scope",
        r"""
        \bonly (?:appl(?:y|ies)|works?|holds?|valid|true|correct|safe|right|makes sense)\b
        \b(?:applies|works|holds|valid|true) only\b | \b(?:does|do)NOT apply\b | \bout of scope\b
        [只仅](?:适[用合]|针对|能用[在于]) | 不适用
        [只仅][在对有].{1,24}(?:有效|生效|成立|适用|才) | 仅限 | 超出.{0,4}范围
        """,
        r"""
        \b(?:but not|except) (?:for|in|on)\b | \bonly (?:for|in|on|when)\b | \bleave .{1,40} alone\b
        \b(?:doNOT|never) (?:touch|edit|change|modify)\b | \bon purpose\b | \bintentional
        \b(?:fine|ok(?:ay)?|right|works) (?:for|in|on) .{1,40}\bbut\b | [只仅]能?在.{1,16}用
        除外 | 不要[动改碰] | 别[动改碰] | 不能[动改删] | 故意 | 有意
        """,
    ),
    Signal(
        "next-step",
        "guidance",
        "says how to go on",
        r"""
        \b(?:next time|from now on|going forward|in (?:the )?future|follow-up|go ahead|carry on)\b
        START(?:next|now|then|after that|continue|proceed|start with|focus on|let's|always|prefer)\b
        \bdo the same\b | START(?:hold off|wait (?:for|until)|merge)\b
        \bwe prefer\b | \bnext (?:batch|run|pr|round|one)\b | \b(?:can|could|would) you (?:also|please|now)\b
        \b(?:also|additionally),? (?:please|add|update|rename|run|write|keep|make|split)\b | \bplease also\b
        \bfrom here on\b | \bfeel free\b | \bprioriti[sz]e\b | \w next\W*$ | \bwould be (?:nice|good)\b
        \b(?:once|after) (?:this|it) (?:has landed|lands|is merged|is in)\b
        另外，?[请再把加] | 之后再 | 接下来 | 下一[步批个轮] | 下次 | 以后
        今后 | 后续 | 继续 | 然后 | 优先 | 顺便
        """,
        r"""

                START(?:add|keep|split|rebase|squash|update|run|try|write|make|move|skip|mark|ask|consider|doNOT|never)\b
        \bplease\b | \b(?:can|could) you\b
        请 | 麻烦 | 建议 | 记得 | 尽量 | 帮我 | 先.{1,20}再 | 就先 | ^把
        """,
    ),
    Signal(
        "context",
        "supplement",
        "adds information",
        r"""
        \b(?:fyi|btw|by the way|heads[ -]up|note that|for (?:context|reference|the record|your info\w*))\b
        \b(?:background|context|note): | ^(?:additionally|in addition), (?:we|the|our|it|this)\b
        \b(?:so you know|in case it helps|worth knowing|to mention)\b
        (?<![请再])补充 | 供参考 | 背景 | 顺带一提 | 顺便[说提] | 说明一下 | 提醒一下 | 忘了说
        """,
        r"""
        \bwe(?:'re| are)? (?:also )?(?:use|using|run|running|deploy|support|have|on|migrating)\b
        \b(?:docs?|spec|guide|config\w*) (?:is|are|lives?) (?:in|at|here)\b | \bhere(?:'s| is| are)\b
        ^our \w+ | \b(?:lives|is defined|is documented) in\b | \bflaky\b
        \bis (?:only |also )?(?:used|owned|generated|called|maintained) (?:by|from)\b
        我们[用的在目] | 另外 | 文档在 | 放在 | 参考 | 目前 | 线上 | 维护 | 负责 | 本来就
        """,
    ),
)

# Phrases that hold a signal's words and mean something else. They are taken out before matching.
HARMLESS = any_of(
    r"""
    (?:\bnothing|\bnot|n't) (?:is |was |looks |see |find |anything )*(?:wrong|incorrect|missing|broken?)\b
    (?:\bnot|n't|\bno|\bno longer|\bnever) (?:fail\w*|crash\w*|breaks?|regressions?|mistakes?)\b
    \bshould be (?:fine|ok(?:ay)?|good|enough|safe|ready|all|it\b|able)
    \b(?:i was|i'm|i am|if i'm) (?:wrong|mistaken) | \bmy mistake | \bi (?:misread|misunderstood)
    \bi was \w+ing (?:at |on |in )?the wrong | \b(?:that|which) (?:was|were) (?:failing|broken)
    \b(?:what|which)ever fails | \bnever (?:knew|mind)
    ^no[, ]+(?:problem|worries|need|rush|that's fine|it's fine)
    \b(?:if|when|unless|in case) [^,]{0,40}\b(?:fails?|breaks?)\b | \bno need to \w+
    \b(?:is|are|'s) unrelated | \bdoNOT revert | \b(?:fix(?:es|ed)|catch on|catching) the \w+
    没有?错 | 不错 | 对不对 | 没有?问题 | 有没有问题 | [没不][有再会]?(?:报错|失败|遗漏|缺)
    应该(?:没|可以|就|够|是对) | 我[看搞弄说记理解]+错了 | (?:如果|要是|万一)[^，]{0,20}(?:失败|报错) | 减少了
    忘(?=了说)了 | [跟和与]你.{0,6}无关
    """,
)
# What a sentence like this says of failure or of how things should be is not about the output at hand.
ELSEWHERE = any_of(
    r"""
    \b(?:next time|from now on|going forward|in (?:the )?future|follow-up|next (?:batch|run|pr|round))\b
    \b(?:flaky|on main too|not your (?:fault|change)|pre-?existing|already (?:failing|broken)|used to)\b
    \bnothing to do with\b | \bunrelated to\b | \b(?:once|after) (?:this|it) (?:has landed|lands|is merged)
    下次 | 以后 | 今后 | 下一[批轮] | 本来就 | 之前就
    """,
)
HEDGE = any_of(
    r"""
    \b(?:maybe|perhaps|probably|possibly|might|seems?|i think|i guess|not sure|i suspect|i wonder)\b
    [?？]\s*$ | 好像 | 可能 | 似乎 | 也许 | 大概 | 感觉 | 是不是 | 不确定 | [吧吗]\W*$
    """,
)
