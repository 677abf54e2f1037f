package simulator

import "github.com/weftlog/weft/pkg/event"

// contacts are on Mei's phone: the family first, then those who call.
var contacts = []event.ContactCard{
	{Name: "Mei Lin", Person: "mei", Aliases: []string{"Mei", "林梅"}, Phones: []string{"+12025550141"}},
	{Name: "Jun Chen", Person: "jun", Aliases: []string{"Jun"}, Phones: []string{"+12025550142"}, Relation: "husband"},
	{Name: "Ethan Chen", Person: "ethan", Aliases: []string{"Ethan", "小宝"}, Relation: "son"},
	{Name: "Lan Lin", Aliases: []string{"Grandma", "妈妈"}, Phones: []string{"+12025550143"}, Relation: "mother"},
	{Name: "Sam Rivera", Aliases: []string{"Coach Sam"}, Phones: []string{"+12025550144"}},
	{Name: "Priya Nair", Emails: []string{"priya@example.com"}, Relation: "colleague"},
}

type thread struct {
	with  string
	lines []string
}

var threads = []thread{
	{"Jun Chen", []string{"Dumplings or noodles tonight?", "Dumplings! There is cabbage in the fridge.", "Done. I'll cook."}},
	{"Jun Chen", []string{"The plumber can come on Thursday morning.", "Good, the bathroom tap is getting worse."}},
	{"Jun Chen", []string{"Did you sign Ethan's form for the museum trip?", "Yes, it's in his folder.", "Thanks."}},
	{"Jun Chen", []string{"The car insurance renews next month.", "I'll compare quotes this weekend."}},
	{"Lan Lin", []string{"周末来吃饭吗？我包饺子。", "好的，我们下个周日中午到。", "让小宝带上他的画。"}},
	{"Lan Lin", []string{"我的膝盖好多了，今天去公园走了一圈。", "太好了，别走太远。"}},
	{"Priya Nair", []string{"Could you look at the budget before the review?", "Reading it now. Travel looks high.", "I'll trim it."}},
	{"Priya Nair", []string{"Lunch at the new ramen place next week?", "Yes please, Wednesday works."}},
	{"Sam Rivera", []string{"Team photos are ready to collect from reception.", "Thank you, we'll pick them up."}},
}

// correction is what Mei says after the first training, when Ethan's bag was left at home.
var correction = []string{
	"About Ethan's bag: he keeps spare shoes at school, so only remind me about the jersey.",
	"Understood. From now on I'll only mention the jersey.",
}

var dialogues = [][]string{
	{"Add eggs and oat milk to the shopping list.", "Added eggs and oat milk.", "I prefer oat milk in my coffee.", "Noted."},
	{"What could go in a lunch box without nuts?", "Rice balls, cucumber sticks and an apple.", "Good. Ethan is allergic to peanuts.", "I'll keep that in mind."},
	{"How often should I water a fern?", "About twice a week, so the soil stays damp.", "Ours is by the living room window.", "Keep it out of direct sun."},
	{"We're thinking of the mountains for the holidays.", "By train or by car?", "By train. Jun gets carsick on winding roads.", "I'll look for towns with a station."},
	{"How do I explain fractions to a ten-year-old?", "Cut a pizza, and count the slices together.", "He loves pizza, so that should work.", "Start with halves and quarters."},
}

// secrets are Mei's private notes.
var secrets = []string{
	"Surprise for Jun's birthday: book the pottery class, and hide the voucher at the office.",
	"Ask the doctor about the headaches if they last another week.",
	"Second interview went well. Say nothing until there is an offer.",
}

var notifications = []event.AppActivity{
	{App: "Parcels", Title: "Delivered", Text: "Your parcel is in locker 12."},
	{App: "School", Title: "Library day", Text: "Please return borrowed books this week."},
	{App: "Bank", Title: "Bill paid", Text: "The electricity bill was paid."},
	{App: "Weather", Title: "Rain later", Text: "Showers are likely after nine."},
}

var photos = []event.PhotoTaken{
	{Caption: "Ethan flying a red kite", People: []string{"Ethan"}, Tags: []string{"kite", "outdoors"}},
	{Caption: "A picnic under the trees", People: []string{"Mei", "Jun", "Ethan"}, Tags: []string{"picnic", "food"}},
	{Caption: "Ducks on the pond", Tags: []string{"birds", "water"}},
	{Caption: "Jun and Ethan racing down a hill", People: []string{"Jun", "Ethan"}, Tags: []string{"outdoors"}},
}

var holidayPhotos = []event.PhotoTaken{
	{Caption: "Ethan on the steps of an old tower", People: []string{"Ethan"}, Tags: []string{"travel"}},
	{Caption: "Rooftops seen from a terrace", Tags: []string{"travel", "city"}},
	{Caption: "Mei and Jun beside a fountain", People: []string{"Mei", "Jun"}, Tags: []string{"travel"}},
}

var (
	groceries = []string{"vegetables and rice", "fruit and milk", "fish and tofu", "bread and coffee"}
	meetings  = []string{"Poster review with the museum", "Call with the printer", "Portfolio session", "Budget planning"}
)
