package graph

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	chineseI = "我"
	// clauseMarks end a clause, and so a value.
	clauseMarks = "，,。.！!？?；;：:\n（(）)～~…—“”‘’「」\""

	maxValueRunes    = 12
	maxRelativeRunes = 3
	maxClauseBytes   = 120
)

// frame is a way to continue 我 or 我妈妈: what comes before the value, and what must close the clause.
type frame struct {
	before, after []string
	property      string
	ended         bool
	fits          func(value string) bool
}

var (
	frames = []frame{
		newFrame("住在 居住在 定居在 搬家到 搬到 搬去", "", "lives_in", false, isChinesePlace),
		newFrame("不住在 不再住在", "", "lives_in", true, isChinesePlace),
		newFrame("老家在 老家是 家乡是 家乡在 出生在", "", "hometown", false, isChinesePlace),
		newFrame("在", "工作 上班 任职", "employer", false, isChinesePlace),
		newFrame("不在", "工作 上班", "employer", true, isChinesePlace),
		newFrame("从", "离职 辞职", "employer", true, isChinesePlace),
		newFrame("在", "上学 读书 念书", "school", false, isChinesePlace),
		newFrame("是一名 是一位 是一个 是个 是名 职业是 是", "", "occupation", false, isChineseTrade),
		newFrame("对", "不过敏 不再过敏", "allergy", true, isChineseNoun),
		newFrame("对", "严重过敏 有点过敏 过敏", "allergy", false, isChineseNoun),
		newFrame("不再喜欢", "", "likes", true, isChineseNoun),
		newFrame("不喜欢 不太喜欢 讨厌 不爱", "", "dislikes", false, isChineseNoun),
		newFrame("喜欢 热爱 酷爱 爱好是", "", "likes", false, isChineseNoun),
	}

	chineseAdverbs = strings.Fields("现在 目前 最近 已经 一直 平时 其实 真的 特别 非常 比较 个人 本人 刚刚 刚 很 挺 超 最 也 还 就 的 家")
	chineseOpeners = strings.Fields("其实 因为 而且 不过 但是 但 所以 另外 现在 目前 最近 对了")
	chineseHedges  = strings.Fields("如果 假如 要是 假设 假装 万一 想象 希望 梦见 梦到 说 问 以为 告诉 比如 翻译 以前 曾经 小时候 当时 那时")
	chineseDoubts  = strings.Fields("？ ? 吗 是不是 开玩笑 才怪 的话")
	chineseTrades  = strings.Fields("工程师 程序员 设计师 老师 教师 医生 护士 律师 会计 会计师 厨师 司机 记者 学生 研究生 教授 摄影师 警察 经理 店长 公务员 作家")

	chineseDate     = regexp.MustCompile(`^(?:(\d{4})年)?(?:(\d{1,2})月(\d{1,2})[日号]?)?$`)
	chineseFavorite = regexp.MustCompile(`^(?:喜欢|爱)吃?的(\p{Han}{1,3})是(.+)$`)
	favorites       = table("color: 颜色", "food: 菜 食物", "fruit: 水果", "drink: 饮料", "book: 书", "movie: 电影", "song: 歌",
		"singer: 歌手", "sport: 运动", "season: 季节", "city: 城市", "animal: 动物", "team: 球队")
)

func newFrame(before, after, property string, ended bool, fits func(string) bool) frame {
	f := frame{strings.Fields(before), strings.Fields(after), property, ended, fits}
	if after == "" {
		f.after = []string{""}
	}
	return f
}

// readChinese finds the clauses that begin with 我.
func readChinese(body string) []statement {
	var found []statement
	for at, matches := 0, 0; matches < maxStatements; at += len(chineseI) {
		next := strings.Index(body[at:], chineseI)
		if next < 0 {
			break
		}
		at += next

		lead := body[:at]
		if i := slices.IndexFunc(chineseOpeners, func(w string) bool { return strings.HasSuffix(lead, w) }); i >= 0 {
			lead = strings.TrimSuffix(lead, chineseOpeners[i])
		}
		if r, _ := utf8.DecodeLastRuneInString(lead); lead != "" && !strings.ContainsRune("，,。.！!？?；;\n ", r) {
			continue
		}

		clause := body[at+len(chineseI) : min(at+maxClauseBytes, len(body))]
		if end := strings.IndexAny(clause, clauseMarks); end >= 0 {
			clause = clause[:end]
		}
		said := readChineseClause(strings.TrimRight(clause, "了啦呀啊哦 "))
		if len(said) == 0 {
			continue
		}
		matches++
		if before, rest, ok := sentenceAt(body, at); ok && !containsAny(before, chineseHedges) && !containsAny(rest, chineseDoubts) {
			found = append(found, said...)
		}
	}
	return found
}

func readChineseClause(clause string) []statement {
	if name, ok := cutAny(clause, "叫", "的名字是", "的名字叫"); ok {
		return aboutIf(isChineseName(name), propAlias, name)
	}

	rest, _ := cutAny(clause, "的", "家", "有个", "有一个", "养了一只", "养了只", "有一只")
	relation, end := "", 0
	for n, size := 0, 0; n < maxRelativeRunes && size < len(rest); n++ {
		_, width := utf8.DecodeRuneInString(rest[size:])
		size += width
		if relationOf(rest[:size]) != "" {
			relation, end = relationOf(rest[:size]), size
		}
	}
	if relation == "" {
		return readChinesePredicate(clause)
	}

	if name, ok := cutAny(rest[end:], "叫", "名叫", "的名字是", "的名字叫"); ok {
		return aboutIf(isChineseName(name), relation, name)
	}
	if !oneOfAKind[relation] {
		return nil
	}
	return ofRelative(relation, readChinesePredicate(rest[end:]))
}

func readChinesePredicate(clause string) []statement {
	for more := true; more; {
		if rest, ok := cutAny(clause, "家乡"); ok {
			clause = "老家" + rest // Or its 家 would pass for "my family".
		}
		clause, more = cutAny(clause, chineseAdverbs...)
	}

	if date, ok := cutAny(clause, "生日是", "生日在", "出生于", "生于"); ok {
		return chineseBirth(date)
	}
	for _, born := range []string{"出生", "出生的"} {
		if date, ok := strings.CutSuffix(clause, born); ok {
			return chineseBirth(strings.TrimPrefix(date, "是"))
		}
	}
	if years, ok := strings.CutSuffix(clause, "岁"); ok {
		if age, err := strconv.ParseUint(strings.TrimPrefix(years, "今年"), 10, 7); err == nil {
			return []statement{{property: "age", value: float64(age)}}
		}
	}
	if clause == "吃素" || clause == "是素食者" || clause == "是素食主义者" {
		return about("diet", false, "vegetarian")
	}
	if match := chineseFavorite.FindStringSubmatch(clause); match != nil {
		return aboutIf(favorites[match[1]] != "" && isChineseNoun(match[2]), "favorite_"+favorites[match[1]], match[2])
	}

	for _, f := range frames {
		rest, ok := cutAny(clause, f.before...)
		if !ok {
			continue
		}
		for _, after := range f.after {
			if value, ok := strings.CutSuffix(strings.TrimPrefix(rest, "了"), after); ok {
				values := splitChineseList(value)
				if !slices.ContainsFunc(values, func(v string) bool { return !f.fits(v) }) {
					return about(f.property, f.ended, values...)
				}
				break
			}
		}
	}
	return nil
}

func aboutIf(ok bool, property, value string) []statement {
	if !ok {
		return nil
	}
	return about(property, false, value)
}

func chineseBirth(date string) []statement {
	match := chineseDate.FindStringSubmatch(date)
	if match == nil || date == "" {
		return nil
	}
	var parts [3]int
	for i := range parts {
		parts[i], _ = strconv.Atoi(match[i+1]) // An absent part is zero.
	}
	return birth(parts[0], parts[1], parts[2])
}

// splitChineseList splits at 、 and 和, unless 和 is more likely part of a word (呼和浩特) or means "with".
func splitChineseList(value string) []string {
	parts := strings.Split(strings.TrimSpace(value), "、")
	last := len(parts) - 1
	if a, b, ok := strings.Cut(parts[last], "和"); ok && utf8.RuneCountInString(a) > 1 && utf8.RuneCountInString(b) > 1 {
		parts = append(parts[:last], a, b)
	}
	return parts
}

// isChineseNoun refuses what points at something else, asks, or runs on into a clause.
func isChineseNoun(value string) bool {
	n := utf8.RuneCountInString(value)
	return n > 0 && n <= maxValueRunes && !strings.ContainsAny(value, "我你您他她它这那哪谁啥什么吗呢吧的了是就把被得着在跟")
}

func isChinesePlace(value string) bool {
	nowhere := strings.Fields("家 家里 公司 单位 店 店里 学校 外面 外地 附近 新家 新房 酒店 宾馆 楼上 楼下 隔壁 办公室 努力 认真 加班 忙")
	return isChineseNoun(value) && utf8.RuneCountInString(value) > 1 && !slices.Contains(nowhere, value) &&
		!containsAny(value, []string{"一家", "一个", "附近", "之后", "以后"}) && !strings.HasSuffix(value, "后") && !strings.HasSuffix(value, "里")
}

func isChineseTrade(value string) bool {
	return isChineseNoun(value) && slices.ContainsFunc(chineseTrades, func(trade string) bool {
		// One character before a title is a surname: 王老师 introduces himself.
		field, ok := strings.CutSuffix(value, trade)
		return ok && utf8.RuneCountInString(field) != 1 && utf8.RuneCountInString(field) <= 4
	})
}

// isChineseName tells 叫 as "is called" from 叫 as "orders" or "tells".
func isChineseName(value string) bool {
	n := utf8.RuneCountInString(value)
	return isChineseNoun(value) && n >= 2 && (n <= 4 || isLetter(value[0])) && !strings.ContainsAny(value, "车醒人个份辆来去上过外一") &&
		!containsAny(value, []string{"代驾", "快递", "大家"}) && relations[value] == ""
}

func cutAny(s string, prefixes ...string) (string, bool) {
	for _, prefix := range prefixes {
		if rest, ok := strings.CutPrefix(s, prefix); ok {
			return rest, true
		}
	}
	return s, false
}

func containsAny(s string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(s, word) })
}
