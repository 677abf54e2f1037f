package fusion

import (
	"slices"
	"strings"

	"github.com/weftlog/weft/services/internal/memory/text"
)

// luggage is the nouns for what people take with them, in the singular.
var luggage = text.WordSet(`bag backpack rucksack handbag schoolbag satchel briefcase suitcase luggage baggage tote duffel pouch case
	purse wallet key keychain keyring fob card badge lanyard pass passport ticket licence id
	phone cellphone smartphone laptop tablet ipad charger headphones earphones earbuds airpods headset camera watch
	umbrella coat raincoat jacket hat cap scarf glove helmet glasses sunglasses spectacles goggles mask cane crutch
	bottle flask thermos lunch lunchbox book notebook textbook homework folder binder document
	medicine medication pill inhaler epipen
	kit ball basketball football racket racquet bat skateboard swimsuit towel violin guitar flute clarinet trumpet cello ukulele`)

// compounds are luggage although their last word alone is not, or are not although it is.
var compounds = map[string]bool{
	"lunch box": true, "power bank": true, "yoga mat": true, "walking stick": true,
	"book case": false, "display case": false, "trash bag": false, "garbage bag": false, "rubbish bag": false, "bin bag": false,
	"bean bag": false, "security camera": false, "door camera": false, "doorbell camera": false,
	"面包": false, "沙包": false, "遮阳伞": false,
}

var chineseLuggage = strings.Fields(`包 行李 行李箱 拉杆箱 手提箱 手提袋 钥匙 卡 证 护照 票 手机 电脑 平板 充电器 充电宝 耳机 相机 手表
	伞 外套 雨衣 帽 帽子 围巾 手套 头盔 眼镜 墨镜 泳镜 口罩 拐杖 水杯 水壶 保温杯 饭盒 便当 书 课本 作业 笔记本 文件 药 球 球拍 滑板 琴盒 提琴 吉他`)

// IsLuggage reports whether a camera's label is of something that people take on a trip. The last word says
// what a thing is: a "key cabinet" is a cabinet, and a "cabinet key" a key.
func IsLuggage(label string) bool {
	words := strings.FieldsFunc(text.Fold(label), func(r rune) bool { return r == ' ' || r == '_' || r == '-' })
	if len(words) == 0 {
		return false
	}
	last := words[len(words)-1]
	for _, ending := range []string{strings.Join(words[max(len(words)-2, 0):], " "), last} {
		if portable, listed := compounds[ending]; listed {
			return portable
		}
	}
	return luggage[last] || luggage[strings.TrimSuffix(last, "s")] ||
		slices.ContainsFunc(chineseLuggage, func(noun string) bool { return strings.HasSuffix(last, noun) })
}
