package mention

import (
	"unicode/utf8"

	"github.com/weftlog/weft/services/internal/memory/graph"
	"github.com/weftlog/weft/services/internal/memory/text"
)

// isFunction leaves out "will", which is as often a name.
func isFunction(w word) bool { return text.IsStop(w.key) && w.key != "will" }

func isOrdinary(w word) bool {
	short := !w.unspaced && utf8.RuneCountInString(w.key) == 1
	return short || w.numeric() || text.IsStop(w.key) || graph.RelationOf(w.key) != "" ||
		ordinaryEnglish[w.key] || months[w.key] || times[w.key] || titles[w.key]
}

// ordinaryEnglish has the everyday words after which people, pets and places are called.
var ordinaryEnglish = text.WordSet(`
	ace amber angel april archer art ash aspen autumn baby babe bailey baker ball banks barber basil bear bean beau bee bell berry
	best bill bird biscuit bishop black blaze bliss blue bob bond booth boots bran branch brandy brewer bridge bright brook brooks
	brown buck bud bull bunny burns bush butler buzz cam candy cane carol carpenter carter case cash chad chance chap charity chase
	cherry chip chuck church clay cliff clover cole coco cook cookie cooper coral cross crystal curt daisy dale darling dash dawn
	day dean dear destiny dick dolly dot dove drew duke dusty earl early earnest east ebony echo eve faith farmer fern field fields
	finch fish fisher flint flora flower ford forest foster fox frank free frost gale gay gene ginger glen glory gold golden good
	grace grant gray green grey griffin guy hale hall happy hardy harmony harper hart hawk hazel heath heather herb hill holly
	honey hood hope house hunt hunter iris ivy jack jade jasmine jay jean jet jewel joy judge junior kay king kit kitty knight
	lamb lance lane lark laurel law lee liberty lily little long lord love low lucky major man mark marsh mason mat matt max
	meadow melody mercy merry mike miles miller mills misty moon moss nick noble north nova oak ocean olive opal page parker pat
	patch patience patty peach peanut pearl peg penny pepper peter phoenix piper pool pope poppy porter potter power price prince
	princess prudence queen rain randy raven ray red reed rice rich rick rider river rob robin rock rocky rod rose rosemary ruby
	rush rusty sage sally sandy scarlet scout shadow sharp shepherd short silver sky small smart smith snow spike spring star
	sterling stone storm strong sue sugar summer sun sunny swift tailor taylor teddy temple terry tiger tom tony trinity
	unity van victor violet wade walker wall ward warren waters weaver wells west white wild willow win winter wise wolf wood
	woods wren young

	airport apartment ave bakery bank bar barn base beach blvd building cabin cafe camp campus car center centre cinema city class
	clinic club coffee college corner cottage court daycare dentist depot dorm downtown dr factory farm flat former garage garden
	gate grocery gym harbor harbour home hospital hotel household job kindergarten kitchen lab lake library main mall market
	mosque museum new nursery office old outside park parking pharmacy place playground post practice pub rd restaurant room salon
	school shop south square st stadium station stop store studio supermarket surgery theater theatre town track training uni
	university unknown village vet warehouse work workshop yard yoga zoo

	apple alarm camera delivery door family front light mail phone service support taxi team tv user watch`)

var (
	months      = text.WordSet("january february march april may june july august september october november december")
	shortMonths = text.WordSet("jan feb mar apr jun jul aug sep sept oct nov dec")
	times       = text.WordSet("monday tuesday wednesday thursday friday saturday sunday today tonight tomorrow yesterday")
	titles      = text.WordSet("mr mrs ms miss dr prof sir aunt auntie uncle cousin")

	// The words beside an ordinary one tell how it is used.
	beforeDates = text.WordSet("in on since until till of next last this early late mid by every during")
	beforeNouns = text.WordSet("a an the my your his her our their")
	greetings   = text.WordSet("hi hey hello dear thanks bye congrats")
	// addressing words are followed by a name so often that it needs no capital.
	addressing  = text.WordSet("hi hey hello dear thanks bye with ask asked tell told call called meet met")
	beforeNames = text.WordSet(`with from for to into about ask asked tell told call called ring rang phone phoned meet met see saw seen
		visit visited text texted email emailed invite invited remind miss thank named friend`)
	afterNames = text.WordSet("said says told tells asked asks called rang came wrote wants thinks knows likes loves lives works")
	objects    = text.WordSet("me him us them")
	afterVerbs = text.WordSet(`i you he she it we they me him us them a an the my your his her our their this that these those there
		someone anyone everyone everything all`)
	// bareVerbs follow a word such as will or may when that is no name.
	bareVerbs       = text.WordSet("not be do have get go come see call send let try check take start end last")
	beforeRelations = text.WordSet("little big older younger elder baby best 的")

	// abbreviations gives one spelling to the words of an address.
	abbreviations = map[string]string{"street": "st", "saint": "st", "road": "rd", "avenue": "ave", "boulevard": "blvd", "drive": "dr"}
)

var (
	ordinaryChinese = text.WordSet(`公司 学校 单位 医院 家里 老家 办公室 健身房 幼儿园 超市 公园 商场 宿舍 工作 食堂 车站 机场 银行 餐厅 图书馆
		高兴 高峰 高山 高原 高明 高飞 高强 黎明 白天 白雪 白云 白露 方向 方便 方圆 方正 王子 江南 江山 江河 马上 马力 文静 文明 文化
		安静 安全 安心 安宁 康健 宁静 温柔 温暖 常青 平安 平凡 希望 未来 明天 明白 光明 阳光 晴天 天天 快乐 开心 幸福 美丽 健康 胜利
		建设 成功 成龙 和平 海洋 大海 大山 大地 长江 长城 春天 夏天 秋天 冬天 小雨 小雪 小心 小米 小说 宝宝 宝贝 石头 豆豆 雷雨 雷达
		田野 田园 金星 杨柳 杨梅 李子 周末 周全 张开 黄金 黄河 陈述 林海 何处 许多 于是 余额 程序 叶子 路遥 向前 向阳`)
	beforeAdjectives = text.WordSet("很 真 太 不 挺 好 最 更 常 么 别 蛮 超")
	// These end the words that come before a name: prepositions, verbs, relations and occupations.
	beforeChineseNames = text.WordSet(`和 跟 与 及 同 给 找 见 是 对 向 被 让 叫 请 问 约 陪 帮 为 替 把 接 送 等 带 邀 谢 诉 系 复 到 了 祝 像 听 看 由
		友 事 亲 妈 爸 哥 姐 弟 妹 师 练 户 商 理 居 生 长 员 天 晚 午 后 时`)
	beforeChineseRelations = text.WordSet("的 我 你 他 她 妈 爸 姨 姑 舅")
	beforeChinesePlaces    = text.WordSet("在 去 到 回 从 离 往 来 住 了 至 达 飞")
	// endsChineseNames are common in given names, and seldom begin a word after one.
	endsChineseNames = text.WordSet("华 强 军 伟 芳 丽 杰 涛 辉 敏 娜 英 勇 峰 磊 燕 霞 玲 婷 轩 宇 浩 鹏 波 斌 萍 琳 慧 珍 梅 兰 龙 亮")
	// surnames has the commonest, and the characters that open a familiar name.
	surnames = text.WordSet(`小 老 阿 王 李 张 刘 陈 杨 黄 赵 吴 周 徐 孙 马 朱 胡 郭 何 高 林 罗 郑 梁 谢 宋 唐 许 韩 冯 邓 曹 彭 曾 肖 田 董 袁
		潘 于 蒋 蔡 余 杜 叶 程 苏 魏 吕 丁 任 沈 姚 卢 姜 崔 钟 谭 陆 汪 范 金 石 廖 贾 夏 韦 傅 方 白 邹 孟 熊 秦 邱 江 尹 薛 闫 段 雷 侯
		龙 史 陶 黎 贺 顾 毛 郝 龚 邵 万 钱 严 覃 武 戴 莫 孔 向 汤 張 劉 陳 楊 黃 趙 吳 孫 馬 羅 鄭 謝 許`)
)
