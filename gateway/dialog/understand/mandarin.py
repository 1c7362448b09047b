"""Mandarin words: regular expressions between commas, in simplified characters."""

from gateway.dialog.understand.tokens import Act, Marker

_DONT = "(?:先|暂时)?(?:别|不要|不用|不想|不)"

WORDS = {
    Act.YES: "是的, 对的, 没错, 确认, 确定, 当然, 正确",
    Act.NO: "不对, 不了, 错了, 否, 不(?=[周星礼明后上下今改换]|\\W|$), (?:不用|不要|不需要|没有)(?=\\W|$|谢)",
    Act.THANKS: "谢谢, 多谢, 感谢, 辛苦",
    Act.GREETING: "[你您]好, (?:早上|上午|下午|晚上)好(?=\\W|$)",
    Act.BYE: "再见, 拜拜, 挂了, 明天见",
    Act.FINISHED: "没有?(?:别的|其他|事)?了, 没有?(?:别的|其他的?), 没什么, 就这些, 不(?:用|需要)了, 没事",
    Act.NEVER_MIND: "算了",
    Act.DONT_KNOW: "不知道, 不确定, 不一定",
    Act.REPEAT: """再[说讲]一?[遍次下], 重复, 没有?听[清懂到见]楚?, 听不[清懂见]楚?, [你您]说什么,
        ^(?:什么|啥|啊|喂)\\W*$""",
    Act.WRONG_NUMBER: "打错",
    Act.CANCEL: f"取消, 撤销, 删[除掉], {_DONT}(?:提交|预约|预订|约|订|下单|保存)了?, 不要了",
    Act.KEEP: f"{_DONT}(?:取消|修改|改(?![成到为周星礼明后])|换)了?, 不变, 保留, 保持, 照旧",
    Act.WAIT: "等等, 等一[下等会], 等下, 稍等, 慢着, 且慢, 停, 别急, 别挂, 我想想, 想一下",
    Act.CHANGE: "修?改[成到为]?, 换[成到]?, 说错了, 别的, 其他, 挪到, 调到",
    Act.ASK_OPTIONS: "尽[快早], 越[快早]越好, 最早",
    Act.PROCEED: "提交, 继续, 就这样, 再试[一]?[次下]?, 重试",
    Act.REJECT: "不太?(?:行|可以|方便|合适|好), 太[早晚]",
    Act.APPROVE: """对, 是, 好, 行, 可以, 嗯, 没问题, 没有问题, 不错, 同意, 方便, 合适, ok, okay, ^[要有]的?\\W*$,
        ^需要\\W*$""",
    Marker.BUT: "但是?, 不过, 可是",
    Marker.AND: "和, 跟",
    Marker.OR: "或者?是?, (?<=[一二三四五六日天午号点上])还是",
    Marker.REPAIR: "而是, 我是说, 应该是, (?<![一二三四五六日天午号点上])还是",
    Marker.NOT: "不是, 不要, 别, 除了, 而不是",
    Marker.CANNOT: "不, 没有?, 没有?(?:空|时间), 有事, 忙, 上班, 出差",
    Marker.HEDGE: "可能, 也许, 大概, 好像, 如果, 要是",
    Marker.QUESTION: "吗, 什么, 怎么, 多少, 几, 哪, 是不是, 对不对, 行不行, 好不好, 可不可以, 能不能, 有没有",
    Marker.MINE: "我的",
    Marker.OTHER: "原来, 之前的",
    Marker.ANOTHER: "再(?=预?[约订]), 另外, 再来",
    Marker.ANY: "随便, 随时, (?:哪天|什么时候|几点)都(?:行|可以)",
    Marker.FIRST: "第[一1]个, 前者",
    Marker.LAST: "最后一个, 后者",
    Marker.SECOND: "第[二2]个",
    Marker.DAY_FIELD: "日期, 日子, (?<=[换改])[一个]天",
    Marker.TIME_FIELD: "时间, 时段",
    Marker.OR_LATER: "[以之]后, (?<=[点半])后",
    Marker.OR_EARLIER: "[以之]前, (?<=[点半])前",
    Marker.IDIOM: "不好意思, 对不起, 抱歉, 一下, 要不, 不如, 一起, 一共",
}
FILLER = "[的了吧啊呀呢哦噢呃啦嘛哈我你您们请就那这个样把给帮想要在也都很挺太说来去定约吧喂]|麻烦|预约"
OPENING = "因为|所以"
GOAL = "[改换挪调][成到为]"
DEFINITE = "我的|[那这]个"
