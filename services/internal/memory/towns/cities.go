package towns

import "strings"

// cityTable lists large cities by a rough radius in km, within which a point is in the city and not
// in one of its quarters. The source has no populations or borders to tell that from, so the radii are
// a model's estimates. Each city is given by its country, its region's code and its name, as the source has them.
var cityTable = map[int]string{
	4: `BE.BRU Brussels, BE.VLG Antwerpen, CH.BS Basel, CH.GE Genève, CH.ZH Zürich, CH.BE Bern, ES.59 Bilbao, FR.75 Bordeaux,
		FR.32 Lille, FR.52 Nantes, FR.93 Nice, FR.44 Strasbourg, GB.ENG Manchester, GB.ENG Newcastle upon Tyne, GR.ESYE31 Athens,
		GR.ESYE12 Thessaloníki, IL.05 Tel Aviv, IT.05 Bologna, IT.16 Florence, IT.20 Venice, NL.09 Utrecht, NL.11 The Hague,
		PT.17 Porto, US.MA Boston, US.FL Miami, NZ.G2 Wellington`,
	5: `AT.06 Graz, DK.17 Copenhagen, ES.56 Barcelona, ES.60 Valencia, ES.51 Sevilla, ES.51 Málaga, ES.07 Palma, FR.11 Paris,
		FR.76 Toulouse, GB.ENG Bristol, GB.ENG Leeds, GB.ENG Liverpool, GB.ENG Sheffield, GB.NIR Belfast, GB.SCT Edinburgh,
		GB.SCT Glasgow, GB.WLS Cardiff, IS.39 Reykjavík, IT.04 Naples, IT.12 Turin, IT.15 Palermo, IT.08 Genoa, NL.11 Rotterdam,
		SE.28 Göteborg, SE.27 Malmö, SI.61 Ljubljana, SK.02 Bratislava, IL.06 Jerusalem, US.PA Pittsburgh, US.MN Minneapolis`,
	7: `CA.02 Vancouver, DE.01 Stuttgart, DE.03 Bremen, DE.05 Frankfurt am Main, DE.06 Hannover, DE.07 Düsseldorf, DE.13 Dresden,
		DE.13 Leipzig, DE.02 Nürnberg, EE.01 Tallinn, FI.01 Helsinki, FR.93 Marseille, GB.ENG Birmingham, HR.21 Zagreb, IE.L Dublin,
		IT.09 Milan, LT.65 Vilnius, LV.25 Riga, NL.07 Amsterdam, NO.12 Oslo, PL.77 Kraków, PL.72 Wrocław, PT.14 Lisbon,
		SE.26 Stockholm, BG.42 Sofia, RS.SE Belgrade, US.MD Baltimore, US.GA Atlanta, US.LA New Orleans, US.NV Las Vegas,
		US.UT Salt Lake City, US.HI Honolulu, US.CA Sacramento, US.MO St. Louis, US.OH Cleveland, JP.22 Kyoto, JP.07 Fukuoka,
		TW.04 Taipei, PH.NCR Manila`,
	8: `AT.09 Vienna, CZ.52 Prague, DE.02 Munich, DE.07 Köln, ES.29 Madrid, RO.10 Bucharest, US.CA San Francisco, US.DC Washington,
		US.CO Denver, US.OR Portland, US.WA Seattle, CA.08 Ottawa, JP.32 Osaka, JP.19 Yokohama, JP.01 Nagoya, JP.12 Sapporo,
		MY.14 Kuala Lumpur, VN.44 Hanoi, MA.06 Casablanca, CU.02 Havana, UY.10 Montevideo, MX.14 Guadalajara`,
	10: `AR.07 Buenos Aires, AU.04 Brisbane, AU.05 Adelaide, AU.08 Perth, CA.01 Calgary, CA.01 Edmonton, CA.10 Montréal,
		DE.04 Hamburg, HU.05 Budapest, IT.07 Rome, NZ.E7 Auckland, PL.78 Warsaw, US.CA San Jose, US.MI Detroit,
		US.PA Philadelphia, US.TX Austin, US.TN Nashville, US.NC Charlotte, US.OH Columbus, KE.05 Nairobi, ET.44 Addis Ababa,
		GH.01 Accra, KR.10 Busan, VN.20 Ho Chi Minh City, IN.28 Kolkata, IN.16 Pune, IN.25 Chennai, BD.81 Dhaka`,
	12: `AE.03 Dubai, CL.12 Santiago, CO.34 Bogotá, PE.LMA Lima, EG.11 Cairo, NG.05 Lagos, ZA.06 Johannesburg, ZA.11 Cape Town,
		UA.12 Kyiv, TR.68 Ankara, US.CA San Diego, US.AZ Phoenix, US.TX Dallas, US.TX San Antonio, IN.19 Bengaluru,
		IN.40 Hyderābād, CN.02 Hangzhou, CN.04 Nanjing, CN.04 Suzhou, CN.12 Wuhan, CN.26 Xi’an, CN.32 Chengdu, CN.33 Chongqing,
		CN.19 Shenyang, CN.11 Changsha, CN.09 Zhengzhou, CN.25 Qingdao, CN.08 Harbin, CN.29 Kunming`,
	15: `AU.02 Sydney, AU.07 Melbourne, BR.21 Rio de Janeiro, BR.27 São Paulo, CA.08 Toronto, CN.28 Tianjin, CN.30 Guangzhou,
		CN.30 Shenzhen, DE.16 Berlin, GB.ENG London, ID.04 Jakarta, IN.07 Delhi, IN.16 Mumbai, IR.26 Tehran, JP.40 Tokyo,
		KR.11 Seoul, MX.09 Mexico City, PK.05 Karachi, PK.04 Lahore, RU.66 Saint Petersburg, SA.10 Riyadh, TH.40 Bangkok,
		US.CA Los Angeles, US.IL Chicago, US.TX Houston`,
	20: `CN.22 Beijing, CN.23 Shanghai, RU.48 Moscow, TR.34 Istanbul, US.NY New York City`,
}

// cityRadii is cityTable in metres, by keys such as "FR.11 Paris".
func cityRadii() map[string]float64 {
	radii := map[string]float64{}
	for km, list := range cityTable {
		for entry := range strings.SplitSeq(list, ",") {
			radii[strings.TrimSpace(entry)] = float64(km * 1000)
		}
	}
	return radii
}
