package text

// AssistantRole is the speaker that chat logs give the assistant's turns. It is the only name that
// a scene's summary words as "the assistant": under any other, such as Siri, the summary names it.
const AssistantRole = "assistant"

// assistantNames is the one list of speakers and senders that are software rather than people.
// The graph reads it, so a change to it needs a new memory.RulesVersion.
var assistantNames = WordSet(AssistantRole + ` system ai bot chatbot agent model tool function
	gpt chatgpt claude gemini siri alexa 助手 助理 系统`)

// IsAssistant reports whether a folded name is an assistant's.
func IsAssistant(name string) bool { return assistantNames[name] }
