package episode

import (
	"strings"
	"unicode/utf8"

	"github.com/weftlog/weft/services/internal/memory/text"
)

// cue is something that a turn does in a dialogue, whatever its subject.
type cue uint8

const (
	asks       cue = iota // It has a question.
	endsAsking            // Its last sentence is one.
	brief                 // It is a few words.
	greets
	thanks
	signsOff
	offers
	offersMore
	completes
	requests
	seeks   // It asks for something that has not been mentioned.
	shifts  // It says that the subject is changing.
	turnsTo // It hints at that.
	answers
	reacts
	agrees
	refersBack
	followsUp
	returnsQuestion
	probes // It asks about the other's life.
	discloses
	serves
	cueCount
)

// cuePhrases gives each cue's phrases, separated by commas. One with ^ must open the turn.
var cuePhrases = [cueCount]string{
	asks: `^what, ^where, ^when, ^which, ^who, ^why, ^how, ^is it, ^is there, ^are there, ^are you, ^do you, ^does, ^did you,
		^can you, ^can i, ^could you, ^will it, ^would you, ^have you, 吗, 请问`,
	greets: `^hi, ^hello, ^hey, ^greetings, good morning, good afternoon, good evening, how are you, how is it going, how is your day,
		你好, 您好, ^嗨, ^在吗, 早上好, 晚上好, 最近怎么样`,
	thanks: `thanks, thank you, appreciate, that is all, that is it, that will be all, all i need, 谢谢, 多谢, 感谢, 就这些, 就这样, 没别的`,
	signsOff: `welcome, no problem, my pleasure, anytime, any time, glad to help, happy to help, glad i could, goodbye, bye, take care,
		have a nice, have a good, have a great, have a wonderful, enjoy your, good luck, good night, drive safely, drive carefully,
		不客气, 不用谢, 别客气, 再见, 拜拜, 晚安, 祝你, 祝您, 随时, 加油, 很高兴能`,
	offers: `can i help, may i help, help you, assist you, can i do for, would you like, do you need, do you want me, shall i, let me know,
		可以帮你, 可以帮您, 能帮你, 能帮您, 为您, 为你, 需要我, 您想, 您需要, 请告诉我`,
	offersMore: `anything else, something else, what else can, anything more, further assistance, any other questions, will that be all,
		is that all, 还有什么, 还有其他, 还有别的, 还需要什么, 其他问题, 其他需要`,
	completes: `booked, reserved, confirmed, scheduled, successful, successfully, all set, is set, been set, have set, setting, i sent,
		have sent, reference, confirmation, number is, address is, located at, here is, here you, i will remind,
		已经为, 已为, 已帮, 已经帮, 已设置, 已预订, 成功, 订好, 电话是, 地址是`,
	requests: `i need, i also need, i want, i would like, can you, could you, can i, could i, tell me, give me, get me, show me,
		我想, 我要, 我需要, 帮我, 能不能, 可以帮, 告诉我, 给我, 麻烦, 请问`,
	seeks: `looking for, look for, find, need a, need an, want a, want an, like a, a place, somewhere, where is, where can, nearest, closest, nearby,
		is there a, are there any, help me, information on, information about, recommend a, planning, remind me, ^set, ^schedule, ^check, ^play,
		directions to, take me, what is the weather, will it, is it going to, when is, what time is,
		找一, 想找, 帮我找, 帮我查, 查一下, 推荐一, 有没有, 附近, 哪里有, 提醒我, 订一, 想了解, 想咨询, 想问, 想聊, 打算, 最近, 今天`,
	shifts: `by the way, btw, anyway, anyways, speaking of, speaking about, another thing, one more thing, another question, on another note,
		change the subject, changing the subject, moving on, that reminds me, different topic, different note, unrelated,
		对了, 顺便问, 话说, 换个话题, 另一件事, 还有件事, 还有一件, 说点别的`,
	turnsTo: `also need, also looking, also like, also want, ^also, ^so, ^now, ^next, so what, so do you, so where, so how, guess what, what else,
		另外, 顺便, 说到, 说起, 还有个, 还有一个, 我还想, 我还需要, 接下来`,
	answers: `^yes, ^yeah, ^yep, ^yup, ^no, ^nope, ^not, ^sure, ^of course, ^i do, ^i have not, ^i did, ^maybe, ^probably, ^either, ^any, ^just, ^because,
		^是的, ^对啊, ^对的, ^不, ^没有, ^可以, ^当然, ^行, ^因为, ^都可以`,
	reacts: `^oh, ^wow, ^ah, ^cool, ^nice, ^great, ^awesome, ^ok, ^okay, ^alright, ^lol, ^haha, ^i see, ^that is, ^that sounds, ^sounds, ^perfect,
		^really, ^sorry, ^i am sorry, ^interesting, ^哇, ^哦, ^嗯, ^哈哈, ^好的, ^好啊, ^明白, ^太好, ^听起来, ^原来, ^真的, ^不错, ^有道理`,
	agrees: `too, as well, either, neither, same, so do i, i agree, i bet, mine, 我也, 也是, 同意, 确实, 没错, 说得对`,
	refersBack: `that, those, these, they, them, their, he, she, him, her, his, one, ones, there?, there., it., it?, it!, does it, ^it,
		它, 他, 她, 这个, 那个, 这些, 那些, 这样, 这种, 那里, 那边, 那家, 这家, 刚才, 你说的`,
	followsUp: `^and, ^but, ^then, ^actually, ^how about, ^what about, ^why, instead, what kind, what type, how many, how long, how much, which,
		what day, what time, the address, the phone, phone number, the price, ^那, ^但, ^不过, ^还有, ^然后, 为什么, 具体, 哪个, 哪种, 多少, 多久`,
	returnsQuestion: `about you, and you?, yourself, do you?, are you?, have you?, yours, 你呢, 您呢, 你的呢`,
	probes: `do you have, do you like, do you enjoy, do you play, do you work, do you live, what do you do, what do you like, your favorite, your favourite,
		have you ever, where are you from, how old are, for a living, for fun, hobbies, hobby, tell me about,
		你喜欢, 你平时, 你有没有, 你是做, 你住, 你最喜欢, 你多大, 爱好`,
	discloses: `i love, i like, i enjoy, i hate, i work, i live, i am a, i am an, i have a, i have two, i just, i was, i used to, i play, my,
		我喜欢, 我爱, 我讨厌, 我是, 我住, 我家, 我以前, 我刚, 我妈, 我爸`,
	serves: `please, would you like, do you need, can i help, help you, assist, for you, i need, looking for, available, recommend, suggest,
		book, booking, reservation, reminder, address, there are, forecast, 您, 请, 帮, 建议, 推荐, 预订, 需要`,
}

type cueSet uint32

func (s cueSet) has(c cue) bool { return s&(1<<c) != 0 }

type cuePhrase struct {
	phrase string
	opens  bool
	cue    cue
}

// phrasesByHead indexes the phrases by their first word or Chinese character.
var phrasesByHead = func() map[string][]cuePhrase {
	index := map[string][]cuePhrase{}
	for c, list := range cuePhrases {
		for phrase := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
			phrase, opens := strings.CutPrefix(strings.TrimSpace(phrase), "^")
			for w := range text.Words(phrase) {
				index[head(w)] = append(index[head(w)], cuePhrase{phrase, opens, cue(c)})
				break
			}
		}
	}
	return index
}()

func head(w text.Word) string {
	if first, size := utf8.DecodeRuneInString(w.Surface); text.IsHan(first) {
		return w.Surface[:size]
	}
	return w.Surface
}

// cuesAt returns the cues of the phrases that start with a word of s.
func cuesAt(s string, w text.Word, opening bool) (cues cueSet) {
	for _, p := range phrasesByHead[head(w)] {
		rest, found := strings.CutPrefix(s[w.Offset:], p.phrase)
		wholeWord := rest == "" || rest[0] < 'a' || rest[0] > 'z' || p.phrase[0] >= utf8.RuneSelf
		if found && wholeWord && (opening || !p.opens) {
			cues |= 1 << p.cue
		}
	}
	return cues
}

// uncontract lets one phrase match both ways of writing it.
var uncontract = strings.NewReplacer("'m ", " am ", "'re ", " are ", "'d ", " would ", "'ll ", " will ", "'ve ", " have ",
	"that's", "that is", "what's", "what is", "where's", "where is", "how's", "how is", "here's", "here is", "it's", "it is",
	"don't", "do not", "haven't", "have not")
