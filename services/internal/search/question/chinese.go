package question

const chinese = `
filler: 的, 是, 有, 呢, 啊, 呀, 吧, 嘛, 哈, 来着, 到底, 究竟, 大概, 大约, 左右, 差不多, 还, 都, 就, 才, 又, 也, 个, 只, 条, 张, 通, 次, 趟, 回合, 里, 中, 内, 上, 里面, 里边, 之内, 以内, 期间
filler: 请问, 请, 麻烦, 告诉我, 帮我, 查|看|算|问 _|一下|下|查|看|算, 一下, 我想知道, 你知道, 你还记得, 你记得, 记录, 记得, 显示, 测, 测量, 量, 称, 读数, 数, 数量, 数值, 状态, 情况
filler: 做, 进行, 用, 花, 得, 它, 他, 她, 那, 那次, 这次, 那天, 那晚, 当天, 那会儿, 那个, 这个, 时, 的时候, 时间是, 剩, 剩下, 剩余, 还剩, 着, 已经, 达到, 整个, 整, 份, 正在, 正, 坐, 乘, 搭, 乘坐, 一次, 一趟, 一觉, 一段, 地, 所有, 段
filler: 嘿, 你好, 喂, 哎, 那么, 对了, 话说, 能不能, 可以, 你能, 你, 想知道, 想问, 知道, 查询, 统计, 计算, 看看, 说说, 具体, 一直, 仍然, 依然, 处于, 停在的, 过的, 的话, 啦, 哦, 噢, 呗, 来的, 份儿, 以来的, 当时, 那时, 那时候, 那一, 这, 这条, 数据, 结果, 水平, 值, 量是, 完成, 累积, 出去, 群里, 聊天里, 总量, 会儿, 位于, 为, 把, 被, 到了的
aux past: 了, 过
aux present: 还在
aux whether: 吗, 么, 没, 没有, 有没有, 是不是, 是否
link to: 给, 往
link from: 从, 来自
link at: 在
link with: 跟, 和, 与, 同, 陪
link or: 还是, 或者, 或
link between: 之间

ask many: 多少, 几, 多少个, 几个
ask times: 几次, 多少次, 几趟, 多少趟, 几回, 多少回, 次数, 几遍
ask what: 什么, 多高, 多低, 多大
ask ago: 多久 没|没有|前|以前|之前, 多长时间 没|没有, 多少天 没|没有|前, 几天 没|没有
ask which: 哪个, 哪一个, 哪一, 哪家, 哪座, 什么样
ask when: 什么时候, 啥时候, 何时, 几点, 几点钟, 什么时间, 几时, 几点几分
ask day: 哪天, 哪一天, 几号, 几月几号, 几月几日, 哪晚, 哪一晚
ask where: 哪, 哪里, 哪儿, 什么地方, 哪个地方, 何处, 什么位置
ask who: 谁, 哪位, 哪个人
ask how: 怎么样, 如何, 咋样
ask duration: 多久, 多长时间, 多少时间, 多长
ask distance: 多远, 多少路, 多长距离, 多少距离
ask speed: 多快
ask temperature: 多少度, 几度, 多热, 多冷
ask weight: 多重

op last: 最晚, 上次, 上一次, 上回, 上一回, 最后, 最后一, 最近一, 最近, 最近的, 最新, 上一
op first: 第一, 首次, 最早, 头一, 先, 最先
op now: 现在, 目前, 当前, 此刻, 这会儿, 眼下
op most: 最多, 最高, 最大, 更多, 多, 比较多, 最常, 最频繁, 峰值, 更高
op least: 最少, 最低, 最小, 更少, 少, 更低
op longest: 最长, 最久, 更久, 更长, 久
op shortest: 最短, 更短
op farthest: 最远, 更远
op fastest: 最快
op warmest: 最热, 最暖和
op coldest: 最冷
op heaviest: 最重
op lightest: 最轻
op mean: 平时, 均, 平均值, 平均, 一般, 通常
op total: 一共, 总共, 总计, 合计, 累计, 共, 总, 加起来, 到现在, 到目前为止, 至今, 到现在为止, 到今天, 曾经
op different: 不同
op together: 一起, 一块, 一块儿
op per: 每, 单
op daily: 日均, 每夜, 每天, 每日, 每晚, 一天, 一晚, 每天晚上, 单日
op weekly: 每周, 每个星期, 每星期
op monthly: 每月, 每个月

self i: 我, 自己, 我自己
self my: 我的
self we: 我们, 咱们, 咱, 我们家, 咱家, 我家, 全家, 一家人, 有人, 我们俩, 咱俩, 俩, 两个人, 大家

verb go: 去, 前往, 逛, 参加
verb stay: 待, 呆, 停留, 逗留
verb arrive: 到达, 抵达
verb to: 到, 至
verb return: 回, 回到, 回来
verb come: 来
verb leave: 离开, 出发, 走人
verb leave home: 出门, 出 的|了 门, 离家
verb leave work: 下班, 下 的|了 班
verb leave school: 放学, 放 的|了 学
verb start: 开始
verb end: 结束, 完
verb call: 打, 拨, 拨打
verb talk: 聊, 聊天, 联系, 讲
verb bed: 入睡, 睡着, 上床, 上 的|了 床, 就寝, 睡下, 躺下
verb wake: 起床, 起 的|了 床, 醒, 醒来, 起来, 睡醒, 起
verb park: 停, 停车, 停放
verb burn: 消耗, 燃烧
verb consume: 喝, 吃, 摄入, 摄入量
verb use: 使用, 耗
verb use tv: 看电视, 看了电视
verb use: 看了
verb open: 开

kind drive: 开车, 驾车, 驾驶, 行驶, 自驾
kind walk: 走, 走路, 步行, 散步, 徒步走
kind run: 跑, 跑步, 慢跑, 晨跑, 夜跑, 跑 了|过 步
kind ride: 骑, 骑车, 骑行, 自行车, 单车
kind hike: 徒步, 爬山, 登山
kind swim: 游, 游泳, 泳
kind ski: 滑雪
kind row: 划船
kind yoga: 瑜伽, 练瑜伽
kind strength: 力量训练, 举重
kind mindfulness: 冥想
kind workout: 锻炼, 运动, 健身
kind trip: 出行, 行程, 路上
kind commute: 通勤
kind transit: 公共交通
kind bus: 公交, 公交车, 巴士, 公共汽车
kind train: 火车, 地铁, 高铁
kind flight: 飞, 飞机, 航班, 飞行
kind sleep: 睡, 睡觉, 睡眠, 觉
stage deep: 深睡, 深睡眠, 深度睡眠
stage rem: 快速眼动 _|睡眠
stage light: 浅睡, 浅睡眠, 浅度睡眠
kind nap: 午睡, 小睡, 午觉, 打盹
kind charging: 充, 充电
kind cooking: 做饭, 做菜, 下厨, 煮饭
kind bathing: 洗澡, 淋浴
kind doing laundry: 洗衣服
kind washing dishes: 洗碗

record calls: 电话, 通话, 通电话
record messages: 简讯, 讯息, 消息, 短信, 信息
record photos: 照片, 相片, 拍, 拍照, 图片
way in: 收到, 收, 接到, 来电, 打来, 打过来, 发来, 打进来
way out: 发, 发送, 发出, 打出, 打出去, 拨出
way missed: 未接, 漏接, 没接, 没接到, 错过, 未接来电
way rejected: 拒接, 挂断
way answered: 接, 接听

source wearable: 手表, 手环
source phone: 手机
metric steps: 步, 步数, 步路
metric floors: 楼层, 层楼
metric heart_rate: 心率, 心跳, 脉搏
metric resting_heart_rate: 静息心率, 静止心率, 安静心率
metric heart_rate_variability: 心率变异性, 心率变异
metric respiratory_rate: 呼吸频率, 呼吸率
metric oxygen_saturation: 血氧, 血氧饱和度
metric vo2_max: 最大摄氧量
metric active_energy: 卡路里, 热量, 千卡, 大卡, 卡
metric body_mass: 体重, 重, 称重
metric body_fat: 体脂, 体脂率
metric body_mass_index: 体重指数, 身体质量指数
metric height: 身高
metric body_temperature: 体温
metric blood_glucose: 血糖
metric blood_pressure_systolic: 收缩压, 高压
metric blood_pressure_diastolic: 舒张压, 低压
metric cadence: 步频, 踏频
measure distance: 距离, 路程, 路
measure duration: 时长
measure time: 时间
measure speed: 速度, 车速, 时速
unit km: 公里, 千米
unit mi: 英里
unit m: 米
unit h: 小时, 钟头
unit min: 分钟
unit s: 秒
unit kg: 公斤, 千克, 斤
unit lb: 磅
unit °F: 华氏度, 华氏
unit °C: 度, 摄氏度
unit %: 百分之, 百分比
unit other: 瓦, 伏, 克, 毫克, 毫升
bound above: 超过, 多于, 高于, 大于
bound least: 够, 至少, 以上
bound below: 不到, 少于, 低于, 小于, 不足

place home: 家, 家里, 家中
place work: 公司, 单位, 上班, 工作, 班
sort office: 办公室
sort gym: 健身房
sort pool: 游泳池, 泳池, 游泳馆
sort school: 学校, 上学, 校
sort market: 超市, 市场, 菜市场, 菜场, 买菜, 购物, 商店
sort sports: 体育中心, 运动中心, 体育馆
sort garden: 植物园, 花园
sort park: 公园
sort airport: 机场
sort station: 车站, 火车站
sort hospital: 医院, 诊所
sort library: 图书馆
sort cafe: 咖啡馆, 咖啡店
sort bakery: 面包店
sort cinema: 电影院
sort museum: 博物馆
sort beach: 海滩, 沙滩, 海边
group day: 天, 日
group night: 晚, 夜, 个晚上
group weekday: 星期几, 周几
group week: 周, 星期
group month: 月
group year: 年
group place: 地方, 地点, 位置
group town: 城市
group country: 国家
group with: 人

thing car: 车, 车子, 汽车, 电车, 电动车, 特斯拉, 车辆
thing battery: 电, 电量, 电池
thing odometer: 里程, 总里程, 里程表, 里程数, 公里数
thing range: 续航, 续航里程, 还能 开|跑|走, 还可以 开|跑
thing fuel: 油, 油量, 油箱
thing temperature: 温度, 气温, 室温
thing humidity: 湿度
thing outside: 外面, 室外, 户外, 车外, 外边
thing inside: 室内, 屋里, 车内
thing tv: 电视, 电视机
thing fridge: 冰箱
thing freezer: 冰柜, 冷冻室
thing stove: 炉子, 炉灶, 灶, 灶台, 电磁炉
thing oven: 烤箱
thing microwave: 微波炉
thing kettle: 水壶, 烧水壶, 电水壶, 热水壶
thing dishwasher: 洗碗机
thing washing machine: 洗衣机
thing dryer: 烘干机
thing air conditioning: 空调
thing heating: 暖气
thing light: 灯
thing door: 门
thing front door: 大门, 前门, 家门, 入户门, 正门
thing back door: 后门
thing window: 窗, 窗户
thing garage: 车库
thing living room: 客厅
thing bedroom: 卧室
thing kitchen: 厨房
thing bathroom: 浴室, 卫生间, 洗手间
thing dining room: 餐厅, 饭厅
thing hall: 走廊, 门厅, 玄关
thing kids room: 儿童房
thing balcony: 阳台
thing basement: 地下室
thing attic: 阁楼
thing study: 书房
thing trunk: 后备箱
thing tire: 轮胎
thing tire pressure: 胎压
thing coolant temperature: 水温, 冷却液温度
thing engine speed: 转速, 发动机转速
thing voltage: 电压
thing motion: 动静, 有人活动
thing power: 功率
thing water: 水
thing caffeine: 咖啡因
thing protein: 蛋白质
thing carbohydrates: 碳水, 碳水化合物
thing sugar: 糖
thing fiber: 纤维, 膳食纤维
thing fat: 脂肪
thing sodium: 钠
thing daylight: 日照, 晒太阳
thing co2: 二氧化碳
thing cable: 充电枪, 充电线
state open: 打开, 开着, 开启, 敞着
state closed: 关, 关着, 关上, 关好, 关闭, 关掉
state on: 转, 转着, 运行, 亮着, 亮, 运转, 烧
state locked: 锁, 锁着, 锁上, 锁好, 上锁

daypart morning: 早上, 上午, 早晨, 清晨, 一早
daypart dawn: 凌晨
daypart noon: 中午
daypart afternoon: 下午
daypart evening: 傍晚
daypart night: 晚上, 夜里, 夜间
weekdays mon tue wed thu fri: 工作日
weekdays sat sun: 周末
edge since: 以来, 自从, 自
edge until: 截至, 截止, 为止, 直到
edge after: 之后, 以后, 后
edge before: 之前, 以前, 前
`
