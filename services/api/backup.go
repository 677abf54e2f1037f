package api

import "net/http"

func (a *API) getBackup(r *request) (any, error) {
	r.writer.Header().Set("Content-Type", "application/octet-stream")
	if err := a.Pipeline.Log.Backup(r.ctx, r.writer); err != nil {
		a.Logger.Error("a backup failed", "error", err)
		// The status may have been sent, and only a broken reply can take it back.
		panic(http.ErrAbortHandler)
	}
	return nil, nil
}

func (a *API) postRotate(r *request) (any, error) {
	return map[string]bool{"rotated": true}, a.Pipeline.Log.RotateMasterKey(r.ctx)
}
