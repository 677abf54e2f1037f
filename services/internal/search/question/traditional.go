package question

import (
	"strings"
	"sync"

	"github.com/weftlog/weft/services/internal/memory/text"
)

// traditional pairs a traditional character with its simplified one. It has only those that the lexicons, dates and
// relations use, so it is no general converter.
const traditional = `萬万 與与 東东 兩两 個个 為为 爲为 舉举 麼么 麽么 書书 買买 於于 亞亚 親亲 從从 們们 會会 倫伦 體体 餘余 侶侣 倆俩 兒儿
	蘭兰 關关 內内 況况 凍冻 幾几 劃划 別别 辦办 動动 醫医 華华 單单 臥卧 衛卫 卻却 廳厅 壓压 廈厦 廚厨 參参 發发 變变 隻只 臺台 號号 後后 嗎吗 聽听
	啟启 唄呗 週周 園园 國国 圖图 聖圣 場场 塊块 壺壶 處处 備备 頭头 媽妈 孫孙 學学 寧宁 寢寝 對对 將将 爾尔 層层 島岛 師师 幫帮 廣广 慶庆 庫库 開开
	異异 張张 當当 錄录 態态 總总 戶户 纔才 撥拨 掛挂 據据 攝摄 數数 斷断 舊旧 時时 顯显 曬晒 機机 條条 來来 槍枪 櫃柜 樣样 樓楼 氣气 漢汉 瀋沈 沒没
	測测 溫温 遊游 濕湿 濱滨 灘滩 燈灯 竈灶 爐炉 點点 煉炼 鍊炼 煩烦 燒烧 熱热 愛爱 爺爷 狀状 環环 現现 電电 著着 磯矶 禮礼 離离 積积 稱称 繫系 係系
	纖纤 約约 紐纽 線线 練练 經经 結结 給给 統统 續续 維维 縮缩 羅罗 聯联 脈脉 節节 蘇苏 視视 覺觉 計计 訓训 記记 講讲 訴诉 診诊 話话 誕诞 詢询 說说
	請请 讀读 誰谁 調调 質质 購购 賽赛 車车 轉转 輪轮 輕轻 較较 輛辆 邊边 達达 過过 運运 還还 這这 進进 遠远 連连 鄰邻 鄭郑 裡里 裏里 鐘钟 鈉钠 鐵铁
	鎖锁 錯错 鍛锻 長长 門门 閉闭 問问 間间 閨闺 閣阁 陽阳 靜静 麵面 頓顿 頻频 飛飞 飯饭 飽饱 館馆 馬马 駛驶 駕驾 騎骑 錶表 訊讯 簡简 夠够 淺浅`

var simplifier = sync.OnceValue(func() *strings.Replacer {
	var pairs []string
	for pair := range strings.FieldsSeq(traditional) {
		characters := []rune(pair)
		pairs = append(pairs, string(characters[0]), string(characters[1]))
	}
	return strings.NewReplacer(pairs...)
})

// fold gives questions, names and the lexicon one spelling.
func fold(s string) string {
	s = text.Fold(s)
	if !strings.ContainsFunc(s, text.IsHan) {
		return s
	}
	return simplifier().Replace(s)
}
