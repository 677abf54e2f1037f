package question

// english must list no word that could change what is asked as a filler: a word that is not here stops the answer.
const english = `
filler: the, a, an, it, its, 's, that, there, this, any, some, so, just, still, again, actually, exactly, roughly, approximately, about, around, really
filler: please, hey, hi, ok, okay, weft, quick question, thanks, thank you, like, up, then, already, yet, sitting, left over, their, his, her, was it that
filler: can|could|would|will you _|please tell|remind|show|give me, can|could you _|please check|see, tell|remind|show|give me, let me know, do you know|remember, check
filler: i wonder, i was wondering, i want|need to know, i 'd|would like to know, i forget|forgot, can you find out
filler: hello, yo, um, uh, hmm, oh, well, right then, anyway, also, btw, by the way, honestly, basically, precisely, approx, ballpark, more or less, or so, even, ever since i started, quickly, real quick, pls, plz
filler: out, straight, directly, them, they, these, those, itself, herself, himself, he, she, him, data, records, history, stats, log/s, entry|entries, on file, in there, in the chat|group|conversation, for me please, i mean
filler: i 'm|am _|just curious|wondering, _|just curious|wondering|checking, out of curiosity|interest, any idea, do you happen to know, could you find|look|work|figure out|up, can you look|work|figure out|up, find, look up, calculate, compute, tell, show, list
filler: can|could i _|please get|have|see|find, i 'd like, i need|want, would you say, do you think|reckon, do we know, is it true that, was it, what about, remember|remembered to, get|got a chance to, happen/ed to, happen/ed, occur/red, take|took place
filler: give/n, gave, pay, paid, put in, fit in, squeeze/d in, notch/ed _|up, accumulate/d, complete/d, achieve/d, reach/ed a total of, count/ed as, counted, counter, capture/d, note/d, save/d, store/d, list/ed, indicate/s/d, display/s/ed
filler: inclusive, anywhere, sit/s, sat, stand/s/ing, stood, look/s/ing like, located, situated, remaining, available, rate, score, result/s, sensor/s, meter 's, gauge, tracker, app, period, stretch, occasion/s, instance/s, bout/s, round/s
filler: take/s/n, took, taking, make/s, made, doing, done, been, being, be, manage/d, rack/ed up, clock/ed, cover/ed, put, add/s/ed up to, come|comes|came to, end/ed up
filler: record/s/ed, log/s/ged, track/ed, measure/s/d/ment/ments, reading/s, report/s/ed, show/s/ed/ing, say/s, said, read/s, register/ed, according to, on record, i have|had, i 've had|done
filler: session/s, value, figure, amount, level, status, state, one, worth, whole, entire, full, of those, the month of, the course of
aux present: do, does, is, are, am, 'm, 're
aux past: did, was, were, had, have, has, 've
aux whether: whether, if
link to: to, into
link from: from
link at: at, in, inside, during, within, throughout, while, for, by, over, across, through, via
link on: on
link of: of
link with: with, together with, along with
link and: and
link or: or, vs, versus
link between: between

ask many: how many, number of, count, count of, tally
ask times: how many times, how often, how frequently, number of times, how many occasions|visits|time, how many separate|different times
ask what: what, whats, how much, how high|low, how big
ask ago: how long ago, how long since, how long has|is it _|been since, how long 's it been since, how many days|weeks ago|since, how many days|weeks has it been since, how many days|weeks have passed since
ask which: which
ask when: when, what time, at what time, what time of day
ask where: where, wheres, whereabouts, where exactly, find my car, locate
ask who: who, whom, whose, which of us, which one of us, which family member, which person, who of us, which contact, which one, who out of, which of
ask how: how
ask duration: how long, how much time, how much of the day, what length
ask distance: how far, what distance, how much ground
ask speed: how fast, what speed
ask temperature: how warm|hot|cold|cool|chilly, how many degrees
ask humidity: how humid|damp
ask weight: how heavy
ask height: how tall
ask level: how full|charged, how much is left in

op last: last, last time, most recent/ly, latest, previous, final, very last _|time, last known, newest
op first: first, first time, very first _|time, earliest, oldest
op now: now, right now, currently, current, at the moment|minute, at present, as of now, as we speak, as it stands, these days, presently, nowadays
op most: most, the most, more, highest, higher, maximum, max, peak/ed, top, best, biggest, largest, greatest, most often|frequently, most times, busiest, most active, personal best, high
op least: least, fewest, fewer, less, lowest, lower, minimum, min, smallest, low
op longest: longest, longer
op shortest: shortest, shorter
op farthest: farthest, furthest, farther, further
op fastest: fastest
op warmest: warmest, hottest
op coldest: coldest, coolest, chilliest
op heaviest: heaviest, heavier
op lightest: lightest, lighter
op mean: average/d, avg, mean, on average, typical/ly, usual/ly, normally
op total: total/led, in total, in all, altogether, all together, overall, combined, all told, grand total, in sum, cumulative, sum, sum up, lifetime, in my life, overall total, all, ever, all time, so far, to date, up to now, until now, add/ed up, in the end
op different: different, distinct, separate
op together: together, both
op per: per, each, every, a single, one single, single
op daily: daily, nightly, a day, a night, day to day
op weekly: weekly, a week
op monthly: monthly, a month

self i: i, ive, im, myself, i myself
self me: me
self my: my, mine, my own
self we: we, us, our, ours, the family|household, our family|household, the whole family, anyone, anybody, someone, somebody, everyone, everybody, all of us, any of us, the two of us, in the family|household, in our family|household

verb go: go/es/ing, went, gone, visit/s/ed/ing, head/ed, stop/ped by|at|off|in, call/ed in at, pop/ped in|into, drop/ped by|in, swing|swung by, attend/s/ed, set foot, make|made it, hit the
verb stay: stay/s/ed/ing, spend/s/ing, spent, remain/ed, hang|hung out
verb arrive: arrive/s/d, arrival, arriving, reach/ed, turn/ed up, show/ed up, roll/ed in, get|got in, come|came in, check/ed in, pull/ed in|into|up, walk/ed in|through the _|front door
verb return: return/s/ed/ing, get/s|got|getting|come/s|came|coming back, back, make|made it back
verb come: come/s, came, coming
verb get: drop/s/ped, dip/s/ped, climb/ed to, get/s, got, gotten, getting
verb leave: leave/s, left, leaving, depart/s/ed/ure, set off|out, head/ed out|off, step/ped out, walk/ed out _|of, drive|drove off, pull/ed out, go|went out, get|got out of
verb leave work: get|got off, knock/ed off, clock/ed out|off
verb arrive work: clock/ed in|on
verb start: start/s/ed, begin/s, began, begun
verb end: end/s/ed, finish/es/ed, stop/ped, wrap/ped up
verb call: called, calling, ring, rang, rung, phoned, dial/led/ed, give|gave a call|ring
verb talk: talk/s/ed/ing, speak/ing, spoke/n, chat/s/ted/ting, catch|caught up, exchange/d, back and forth
verb text: texted, texting, messaged, messaging, write, wrote, written
verb bed: go/ing|went|gone|get|got to bed|sleep, fall/ing|fell|fallen asleep, bedtime, turn/ed in, drift/ed|nod/ded|doze/d off
verb wake: wake/s|woke/n|waking _|up, get/s|got|getting up, get|got out of bed, wakeup, awake, wake up time
verb park: parked, parking
verb burn: burn/s/ed/t, burn/ed/t off
verb consume: drink, drank, drunk, eat/en, ate, consume/d, intake
verb use tv: watch/es/ed/ing _|the tv|television|telly
verb use: watch/ed/ing, consuming, use/s/d, using, usage, draw/s/ing/n, drew, pull/ing
verb reach: hit, break, broke, crack/ed, top/ped out over, manage/d at least

kind drive: drive/s/n, drove, driving, by car, in the car, behind the wheel, car trip/s|journey/s|ride/s, take|took|use|used the car, car travel|mileage, at the wheel
kind walk: walk/s/ed/ing, by foot, on foot, stroll/s/ed, go|went|gone for a walk|stroll
kind run: run/s, ran, running, jog/s/ged/ging
kind ride: pedal/led/ed, on the|my bike, bike ride/s|trip/s, ride/s, rode, ridden, riding, cycle/s/d, cycling, bike/s/d, biking, bicycle, by bike|bicycle
kind hike: hike/s/d, hiking
kind swim: swim/s, swam, swum, swimming
kind ski: ski/s/ed/ing
kind row: rowed, rowing
kind paddle: paddle/d, paddling, kayak/ed/ing, canoe/d/ing, paddleboard/ing
kind yoga: yoga
kind strength: strength training|workout/s, weight training, weightlifting, lift/ed weights
kind mindfulness: meditate/d, meditation/s, meditating, mindfulness
kind sport: _|play/s/ed/ing sport/s
kind workout: training session/s, workout/s, work/s/ed/ing out, exercise/s/d, exercising
kind trip: trip/s, travel/s/led/ed/ling/ing, journey/s, on the road|move
kind commute: commute/s/d, commuting
kind transit: public transport/ation, _|public transit, _|ride|rode public transport
kind bus: bus/es, bus trip/s|ride/s|journey/s, catch|caught|ride|rode the|a bus
kind train: train/s, train trip/s|ride/s|journey/s, metro, subway, tube, underground, catch|caught|ride|rode the|a train|metro|subway
kind flight: flight/s, fly, flew, flown, flying, by plane|air, plane
kind sleep: shut eye, kip, sleep/s/ing, slept, asleep, shuteye, night 's sleep
stage deep: deep _|sleep
stage rem: rem _|sleep
stage light: light sleep
kind nap: nap/s/ped/ping
kind charging: charge/s/d, charging, recharge/d
kind appointment: appointment/s
kind cooking: cook/s/ed/ing
kind bathing: shower/s/ed/ing, bath/s/ed/e/ing
kind doing laundry: laundry
kind washing dishes: wash/ed|do|did the dishes, dishes

record calls: call/s, phone call/s, telephone call/s, phone, on|over the phone, by phone, phone conversation/s
record messages: msg/s, chat message/s, message/s, text/s, text message/s, sms
record photos: photo/s, photograph/s/ed, picture/s, pic/s, snap/s/ped, shoot, shot/s, image/s, snapshot/s
way in: incoming, receive/s/d, inbound, hear/d
way out: outgoing, outbound, send/s, sent, placed
way missed: miss/ed, unanswered
way rejected: reject/ed, decline/d
way answered: answer/ed, pick/ed up

source wearable: my|the watch|smartwatch|fitbit|garmin, my|the apple watch
source phone: my phone|iphone
metric steps: pedometer, step/s, step count/s, step total
metric floors: floor/s, flight/s of stairs, floors climbed, floors did i climb
metric heart_rate: heart rate, heartrate, pulse, hr, heartbeat
metric resting_heart_rate: resting heart rate, resting pulse|hr, rhr
metric heart_rate_variability: heart rate variability, hrv
metric respiratory_rate: respiratory|breathing|respiration rate
metric oxygen_saturation: blood oxygen _|saturation, oxygen _|saturation, spo2
metric vo2_max: vo2 _|max, vo2max, cardio fitness
metric active_energy: calorie/s, kcal, kilocalories, active energy|calories
metric basal_energy: basal|resting energy|calories
metric body_mass: weigh/s/ed/t, body weight|mass, weigh/ed in, weigh ins, the scale/s
metric body_fat: body fat _|percentage
metric body_mass_index: bmi, body mass index
metric height: height
metric body_temperature: body temperature
metric blood_glucose: blood glucose|sugar, glucose
metric blood_pressure_systolic: systolic _|blood _|pressure
metric blood_pressure_diastolic: diastolic _|blood _|pressure
metric cadence: cadence
measure distance: distance/s
measure duration: duration, length, time spent
measure time: time, times
measure speed: speed
unit km: k, km/s, kilometre/s, kilometer/s, km h, kph
unit mi: mile/s, mph
unit m: metre/s, meter/s
unit h: hour/s, hr/s ago, hrs
unit min: minute/s, mins
unit s: seconds
unit kg: kg, kilo/s, kilogram/s
unit lb: lb/s, pound/s
unit °F: _|degrees fahrenheit
unit °C: _|degrees celsius|centigrade, degrees
unit %: percent/age, per cent, %
unit other: bpm, beats per minute, watt/s, volt/s, gram/s, milligram/s, mg, ml, rpm, kpa, ms
bound above: more|longer|farther|further|higher than, above, exceed/s/ed, in excess of, beyond
bound least: at least, or more
bound below: less|fewer|shorter|lower than, under, below

place home: home, at mine, the|my|our house|flat|apartment, my|our place
place work: work/s/ed/ing, workplace, job
sort office: office
sort gym: gym, fitness centre|center|club|studio, health club
sort pool: _|swimming pool
sort school: school, school run
sort market: supermarket, market, grocery _|store, groceries, shop/s/ped/ping, grocery|food shopping|shop|run|trip, store, grocer 's
sort sports: sport/s|leisure centre|center|hall
sort garden: garden/s, botanic/al garden/s
sort park: park
sort airport: airport
sort station: _|train|railway station
sort hospital: hospital, clinic
sort library: library
sort cafe: cafe, coffee shop
sort bakery: bakery
sort cinema: cinema, movies, movie theater
sort museum: museum
sort beach: beach
group day: day/s, date/s
group night: night/s
group weekday: day of the week, weekday
group week: week/s
group month: month/s
group year: year/s
group place: place/s, location/s
group town: city, cities, town/s
group country: country, countries
group with: people, contacts

thing car: car/s, vehicle, ev, tesla, electric car, family car
thing battery: battery, state of charge, soc, juice, charge level|percentage
thing odometer: odometer, mileage, odo, on the clock|odometer
thing fuel: fuel, petrol, gasoline, diesel, _|fuel|gas tank
thing temperature: temperature/s, temp, thermometer
thing range: range, how far can|could i|we|it drive|go, on this|the charge
thing humidity: humidity
thing pressure: pressure
thing voltage: voltage
thing co2: co2, carbon dioxide
thing illuminance: illuminance, lux
thing moisture: moisture
thing water: water
thing caffeine: caffeine
thing protein: protein
thing carbohydrates: carb/s, carbohydrate/s
thing sugar: sugar
thing fiber: fiber, fibre
thing fat: fat
thing sodium: sodium
thing daylight: daylight, sunlight
thing door: door/s
thing window: window/s
thing light: light/s, lamp/s
thing kettle: kettle
thing oven: oven
thing microwave: microwave
thing freezer: freezer
thing dishwasher: dishwasher
thing dryer: dryer, tumble dryer
thing heating: heating, heater
thing kitchen: kitchen
thing bedroom: bedroom
thing bathroom: bathroom
thing garage: garage
thing hall: hall, hallway
thing basement: basement, cellar
thing attic: attic, loft
thing outside: outside, outdoor/s, exterior
thing inside: in here, indoor/s, interior, cabin
thing tv: tv, television, telly
thing fridge: fridge, refrigerator
thing stove: stove, hob, cooker, cooktop
thing washing machine: washing machine, washer
thing living room: living room, lounge, sitting room
thing trunk: trunk, boot
thing tire: tire/s, tyre/s
thing motion: motion, movement
thing power: power, wattage, power draw|consumption|usage
thing cable: plugged _|in, plug/ged it in
thing front door: front door, main door
state open: open/s/ed, opening, ajar, left|leave open, forget|forgot to close|shut
state closed: close/s/d, shut
state on: turn/ed|switch/ed|come|came on, forget|forgot to turn|switch off, still on|going, boil/ed/ing, playing, detect/ed, triggered, active, in use
state off: off, turn/ed|switch/ed off
state locked: lock/ed
state unlocked: unlock/ed, forget|forgot to lock

daypart morning: morning/s
daypart noon: lunchtime, lunch time
daypart afternoon: afternoon/s
daypart evening: evening/s
daypart night: at night
weekdays mon tue wed thu fri: weekdays, on a weekday, workdays, working days, during the week
weekdays sat sun: weekends, on a weekend
weekdays mon: mondays
weekdays tue: tuesdays
weekdays wed: wednesdays
weekdays thu: thursdays
weekdays fri: fridays
weekdays sat: saturdays
weekdays sun: sundays
edge since: since, since the start|beginning of
edge until: until, till, up to|until
edge asof: as of, at|by the end of
edge after: after, right|straight|just|next after, straight from, once, following, later than
edge before: before, right|just before, prior to, earlier than
`
