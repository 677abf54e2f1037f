package projector

// Progress is how far a service has come, over all partitions.
type Progress struct {
	Service string `json:"service"`
	Records uint64 `json:"records"`
	// Lag is the records in the log that it has yet to write.
	Lag uint64 `json:"lag"`
}
