package event

// EventType implements Payload.
func (*LocationFix) EventType() string { return TypeLocationFix }

// EventType implements Payload.
func (*LocationVisit) EventType() string { return TypeLocationVisit }

// EventType implements Payload.
func (*LocationZone) EventType() string { return TypeLocationZone }

// EventType implements Payload.
func (*LocationTransition) EventType() string { return TypeLocationTransition }

// EventType implements Payload.
func (*MotionActivity) EventType() string { return TypeMotionActivity }

// EventType implements Payload.
func (*VehicleSignal) EventType() string { return TypeVehicleSignal }

// EventType implements Payload.
func (*VehicleRoute) EventType() string { return TypeVehicleRoute }

// EventType implements Payload.
func (*SensorState) EventType() string { return TypeSensorState }

// EventType implements Payload.
func (*ProximitySeen) EventType() string { return TypeProximitySeen }

// EventType implements Payload.
func (*VisionDetection) EventType() string { return TypeVisionDetection }

// EventType implements Payload.
func (*PhotoTaken) EventType() string { return TypePhotoTaken }

// EventType implements Payload.
func (*CalendarEntry) EventType() string { return TypeCalendarEntry }

// EventType implements Payload.
func (*MessageText) EventType() string { return TypeMessageText }

// EventType implements Payload.
func (*CallLogged) EventType() string { return TypeCallLogged }

// EventType implements Payload.
func (*AppActivity) EventType() string { return TypeAppActivity }

// EventType implements Payload.
func (*NoteWritten) EventType() string { return TypeNoteWritten }

// EventType implements Payload.
func (*ContactCard) EventType() string { return TypeContactCard }

// EventType implements Payload.
func (*HealthSample) EventType() string { return TypeHealthSample }

// EventType implements Payload.
func (*HealthSession) EventType() string { return TypeHealthSession }

// EventType implements Payload.
func (*DialogueTurn) EventType() string { return TypeDialogueTurn }

// EventType implements Payload.
func (*FactStated) EventType() string { return TypeFactStated }

// payloads makes an empty payload of each type that has a schema.
var payloads = map[string]func() Payload{
	TypeLocationFix:        func() Payload { return new(LocationFix) },
	TypeLocationVisit:      func() Payload { return new(LocationVisit) },
	TypeLocationZone:       func() Payload { return new(LocationZone) },
	TypeLocationTransition: func() Payload { return new(LocationTransition) },
	TypeMotionActivity:     func() Payload { return new(MotionActivity) },
	TypeVehicleSignal:      func() Payload { return new(VehicleSignal) },
	TypeVehicleRoute:       func() Payload { return new(VehicleRoute) },
	TypeSensorState:        func() Payload { return new(SensorState) },
	TypeProximitySeen:      func() Payload { return new(ProximitySeen) },
	TypeVisionDetection:    func() Payload { return new(VisionDetection) },
	TypePhotoTaken:         func() Payload { return new(PhotoTaken) },
	TypeCalendarEntry:      func() Payload { return new(CalendarEntry) },
	TypeMessageText:        func() Payload { return new(MessageText) },
	TypeCallLogged:         func() Payload { return new(CallLogged) },
	TypeAppActivity:        func() Payload { return new(AppActivity) },
	TypeNoteWritten:        func() Payload { return new(NoteWritten) },
	TypeContactCard:        func() Payload { return new(ContactCard) },
	TypeHealthSample:       func() Payload { return new(HealthSample) },
	TypeHealthSession:      func() Payload { return new(HealthSession) },
	TypeDialogueTurn:       func() Payload { return new(DialogueTurn) },
	TypeFactStated:         func() Payload { return new(FactStated) },
	TypeInference:          func() Payload { return new(Inference) },
	TypePlaceNamed:         func() Payload { return new(PlaceNamed) },
	TypePlaceGeocoded:      func() Payload { return new(PlaceGeocoded) },
	TypeFeedback:           func() Payload { return new(Feedback) },
	TypeMemoryUsed:         func() Payload { return new(MemoryUsed) },
	TypeDream:              func() Payload { return new(Dream) },
	TypeSectionWritten:     func() Payload { return new(SectionWritten) },
	TypeSkillWritten:       func() Payload { return new(SkillWritten) },
	TypeSkillReleased:      func() Payload { return new(SkillReleased) },
	TypeTrajectory:         func() Payload { return new(Trajectory) },
	TypeStrategyChosen:     func() Payload { return new(StrategyChosen) },
	TypeStrategyRejected:   func() Payload { return new(StrategyRejected) },
	TypeRetentionChosen:    func() Payload { return new(RetentionChosen) },
	TypeRegistration:       func() Payload { return new(Registration) },
}
