package server

import (
	"context"

	"github.com/weftlog/weft/services/geocode"
)

// startGeocoder does not contact the geocoder, whose absence must never stop the server.
func (s *Server) startGeocoder(context.Context) error {
	if s.cfg.Geocoder.URL != "" && s.ingest != nil {
		service := &geocode.Service{Config: s.cfg.Geocoder, Store: s.store, Pipeline: s.pipeline, Ingest: s.ingest, Logger: s.cfg.Logger}
		s.runAlone("geocode", service.Run)
	}
	return nil
}
