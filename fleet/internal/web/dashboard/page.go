package dashboard

import (
	"embed"
	"net/http"
	"path"
	"strings"
)

//go:embed web
var web embed.FS

// contentTypes do not depend on the machine's tables, as those of package mime do.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8", ".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml",
}

// servePage gives the one page for every path but the assets'. It holds no data.
func servePage(w http.ResponseWriter, r *http.Request) {
	name, isAsset := strings.CutPrefix(r.URL.Path, "/assets/")
	if !isAsset {
		name = "index.html"
	}
	data, err := web.ReadFile("web/" + name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Cache-Control", "no-cache")
	sendTagged(w, r, contentTypes[path.Ext(name)], data)
}
