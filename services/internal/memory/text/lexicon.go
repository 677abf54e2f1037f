package text

import "strings"

// WordSet makes a set of the words of a list, which white space separates.
func WordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// stopWords are function words. "May" is missing because it is also a month and a name.
var stopWords = WordSet(`
	a an the this that these those some any each every either neither all both few more most other such own same
	i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his himself
	she her hers herself it its itself they them their theirs themselves
	what which who whom whose when where why how there here
	am is are was were be been being have has had having do does did doing
	will would shall should can could might must cannot let
	i'm i've i'd i'll we're we've we'd we'll you're you've you'd you'll he'd he'll she'd she'll it'd it'll
	they're they've they'd they'll that'll isn't aren't wasn't weren't hasn't haven't hadn't doesn't don't didn't
	won't wouldn't shouldn't can't couldn't mustn't s t m d ll re ve n't
	and but or nor if because as until while so than then though although
	of at by for with about against between into onto through during before after above below
	to from up down in out on off over under again once
	no not only too very just also
	什么 怎么 怎样 如何 为什 哪里 哪些 哪个 多少 时候 因为 所以 如果 虽然 然后 而且 或者 以及 可以 已经
	一个 一些 一下 一点 这样 那样 这里 那里 这种 自己 非常 比较 关于 对于 是否`)

// functionRunes are Chinese characters with a grammatical use. A pair of two is a stop word.
var functionRunes = func() map[rune]bool {
	set := map[rune]bool{}
	for _, r := range "我你您他她它们这那哪个些是在有和与或也都就还又很太不没把被给让从对吧么啥谁要会能但而之其" {
		set[r] = true
	}
	return set
}()

// irregular gives the base of common irregular forms, which a suffix stemmer cannot find.
// Forms that are also other words (left, saw, found, rose) are left alone.
var irregular = func() map[string]string {
	bases := map[string]string{}
	for entry := range strings.FieldsSeq(`
		eat:ate,eaten become:became begin:began,begun break:broke,broken bring:brought build:built buy:bought
		catch:caught choose:chose,chosen come:came draw:drew,drawn drink:drank drive:drove,driven feed:fed
		feel:felt fight:fought fly:flew,flown forget:forgot,forgotten get:got,gotten give:gave,given
		go:went,gone,goes grow:grew,grown hear:heard hold:held keep:kept know:knew,known lose:lost make:made
		meet:met pay:paid ride:rode,ridden run:ran say:said see:seen sell:sold send:sent sing:sang,sung sit:sat
		sleep:slept speak:spoke,spoken spend:spent stand:stood steal:stole,stolen swim:swam,swum take:took,taken
		teach:taught tell:told think:thought throw:threw,thrown wake:woke,woken wear:wore,worn win:won
		write:wrote,written child:children man:men woman:women foot:feet tooth:teeth mouse:mice wife:wives`) {
		base, forms, _ := strings.Cut(entry, ":")
		for form := range strings.SplitSeq(forms, ",") {
			bases[form] = base
		}
	}
	return bases
}()

// lightTerms are worth searching for, but are too common in talk to name a subject.
var lightTerms = func() map[string]bool {
	set := map[string]bool{}
	for _, term := range Terms(`
		hi hello hey bye goodbye thanks thank please welcome sorry yes yeah yep yup nope ok okay oh ah wow haha lol hmm
		well sure right good great nice cool awesome amazing fine glad happy wonderful perfect bad better best
		really actually maybe may probably definitely totally pretty quite much many lot lots bit little still even
		always never ever sometimes usually often now today already yet soon back away around else another
		something anything everything nothing someone anyone thing stuff kind sort way one time day
		get go going gonna wanna come make take give keep put see look looking know think feel guess mean say tell
		want need like love enjoy hope wish try use find help sound seem able available information
		你好 您好 谢谢 感谢 再见 请问 麻烦 明白 知道 觉得 感觉 需要 想要 帮我 我想 帮忙 可能 应该 今天 现在 最近 特别 不错
		确实 其实 主要 比如 具体 问题 建议 进行 通过 方面 东西 事情 一起 一直 有点 看看 起来 听起 好 想 请 帮 去 来 说`) {
		set[term] = true
	}
	return set
}()

// Topical reports whether the word can name a subject: it is not a stop word, a filler or a number.
func (w Word) Topical() bool {
	if w.Stop || lightTerms[w.Term] {
		return false
	}
	return len(w.Term) > 1 && (w.Term[0] < '0' || w.Term[0] > '9')
}
