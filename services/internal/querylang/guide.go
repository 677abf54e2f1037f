package querylang

// Guide tells a model what the descriptions of Fields do not. It is short, since some hosts cut a tool's
// description at 2,048 bytes. A test of the MCP server runs its examples.
const Guide = `Dates are local, and "to" is excluded. Without dates, all of memory counts.
A night belongs to the morning on which it ends.
A visit is time at a place, an arrival or departure a moment, and a trip the way between.
For steps and other metrics that add up, a row is one person's day, so mean is per day.
Values are in metres, seconds or the reading's unit. Null means that nothing was recorded, not zero.
If today is Wednesday 2026-07-15:
How far did I drive last week? {"of":"scenes","op":"sum","kind":"drive","measure":"distance","person":"me","from":"2026-07-06","to":"2026-07-13"}
How long did I sleep last night? {"of":"scenes","op":"sum","kind":"sleep","measure":"duration","person":"me","from":"2026-07-15","to":"2026-07-16"}
On how many days was I at work this month? {"of":"scenes","op":"count","place":"work","person":"me","from":"2026-07-01","group_by":"day","across":"count"}
Where was Jun on Monday at 3 pm? {"of":"scenes","op":"last","kind":"visit","person":"jun","from":"2026-07-13T15:00","to":"2026-07-13T15:00","give":"place"}
Where did I go after I last left work? {"of":"scenes","op":"first","kind":"arrival","person":"me","after":{"of":"scenes","op":"last","kind":"departure","place":"work"},"give":"place"}
Who took the most steps this month? {"of":"metrics","op":"sum","name":"steps","from":"2026-07-01","group_by":"person","across":"most","give":"group"}
Is the front door open? {"of":"states","op":"last","name":"front door"}
When did I last call my mother? {"of":"calls","op":"last","kind":"outgoing","person":"me","with":"mother"}`
