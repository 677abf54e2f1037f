package strategy

// Lifecycle is how memory fades and is consolidated, and how skills grow.
type Lifecycle struct {
	FadePerDay      float64 `json:"fade_per_day" min:"0" max:"0.5" doc:"The share of its momentum that a scene, or a fact that has ended, loses on each active day."`
	EpisodeFade     float64 `json:"episode_fade" min:"0" max:"1" doc:"How fast an episode fades, as a share of a scene's rate."`
	UseRestores     float64 `json:"use_restores" min:"0" max:"1" doc:"The momentum that a memory regains when an assistant reports using it."`
	ArchiveBelow    float64 `json:"archive_below" min:"0" max:"0.9" doc:"A dream archives what has less momentum than this."`
	FragmentMinutes float64 `json:"fragment_minutes" min:"0" max:"60" doc:"A dream joins a scene that is shorter than this to its episode."`
	SkillIdleTurns  int     `json:"skill_idle_turns" min:"0" max:"50" doc:"How many of a person's turns a skill stays in the context without being used."`
	DraftEvery      int     `json:"draft_every" min:"2" max:"1000" doc:"How many runs of a skill's version it takes to propose, and then to revise, a draft."`
}

func defaultLifecycle() Lifecycle {
	return Lifecycle{
		FadePerDay: 0.07, EpisodeFade: 0.25, UseRestores: 0.3, ArchiveBelow: 0.1, FragmentMinutes: 5,
		SkillIdleTurns: 5, DraftEvery: 8,
	}
}
