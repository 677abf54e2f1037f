package episode

import (
	"github.com/weftlog/weft/services/internal/memory/text"
)

// subjects are fields of everyday life. Two turns can stay on one without sharing a word
// ("Will it rain?" "Sunny all week."), and with no model only a word list can tell.
var subjects = [...]string{
	`weather forecast temperature rain snow sunny cloudy windy foggy humid storm hail drizzle frost overcast hot cold warm degrees umbrella
		天气 气温 温度 下雨 下雪 晴天 多云 台风 雨伞 降温`,
	`food eat restaurant dinner lunch breakfast meal cook bake recipe cuisine menu table dine pizza steak burger cheese chicken vegan meat
		fruit cake chocolate coffee tea wine beer hungry delicious chef 吃饭 餐厅 晚餐 午餐 早餐 做饭 菜谱 好吃 火锅 咖啡 美食 饭店 口味`,
	`hotel guesthouse hostel motel lodge room stay nights stars wifi accommodation 酒店 宾馆 民宿 住宿 房间 入住`,
	`train rail ticket depart departure platform flight airport airline bus 火车 高铁 车票 航班 机票 机场 车次`,
	`taxi cab pickup driver 出租 打车 司机`,
	`traffic route directions navigate miles road highway gas petrol garage 导航 路线 堵车 路况 公里 高速 停车`,
	`car truck vehicle drive engine motorcycle tyre 汽车 开车 车型 续航 驾驶`,
	`meeting appointment reminder remind schedule calendar agenda alarm 会议 开会 日程 提醒 日历 闹钟 预约`,
	`museum attraction gallery theatre park sightseeing entrance admission architecture 博物 景点 公园 门票 展览`,
	`travel trip vacation holiday abroad beach island passport tour 旅行 旅游 度假 行程 签证 海边`,
	`work job career boss office company business retire employee colleague profession salary hire 工作 上班 公司 老板 同事 职业 加班 退休 项目`,
	`school college university study student teacher teach class degree graduate exam homework major 学校 大学 学习 老师 考试 作业 课程 毕业`,
	`family mom mother dad father parents sister brother siblings son daughter kids children baby wife husband married grandma
		家人 妈妈 爸爸 父母 母亲 父亲 孩子 儿子 女儿 老婆 老公 结婚`,
	`pet dog cat puppy kitten animal horse bird vet breed 宠物 小狗 狗狗 猫咪 小猫 动物`,
	`music song sing band guitar piano concert album listen jazz rock rap singer dance 音乐 唱歌 歌曲 乐队 吉他 钢琴 演唱 跳舞`,
	`movie film tv television cinema actor series netflix watch 电影 电视 影院 演员 追剧`,
	`read novel author write writer poetry library 读书 看书 小说 作者 写作 图书`,
	`sport football soccer basketball baseball tennis golf team gym exercise workout run swim yoga hike bike
		运动 足球 篮球 比赛 健身 跑步 游泳 瑜伽 锻炼 训练 骑行`,
	`doctor hospital sick pain medicine health dentist nurse surgery injury allergic 医生 医院 生病 吃药 健康 体检 手术 症状`,
	`money bank pay budget loan tax invest rent debt afford 银行 预算 贷款 投资 理财 房租 收入 工资`,
	`shop mall store clothes shoes dress fashion wear 购物 商场 衣服 鞋子 网购 快递`,
	`computer laptop software internet game video app 电脑 软件 手机 游戏 网络`,
	`art paint draw artist photography camera color colour 画画 艺术 摄影 相机 颜色`,
}

// subjectSet has a bit for each of subjects.
type subjectSet uint32

var subjectsByTerm = func() map[string]subjectSet {
	index := map[string]subjectSet{}
	for i, words := range subjects {
		for _, term := range text.Terms(words) {
			index[term] |= 1 << i
		}
	}
	return index
}()
