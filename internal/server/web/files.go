package web

import (
	"context"
	"net/http"
	"strings"
	"unicode"

	"github.com/record/record/internal/ops/op"
	"github.com/record/record/internal/ops/steps"
	"github.com/record/record/ledger"
)

const (
	smallFolder = 5 // paths; a folder with no more is listed in place
	// The most paths that are counted in one folder, and in all the folders of one listing.
	countedInOne = 2000
	countedInAll = 20_000
)

// An entry is a path with its newest version, or a folder in brief.
type entry struct {
	Path     string             `json:"path"`
	Versions int                `json:"versions,omitzero"`
	Several  bool               `json:"several,omitzero"` // posted needs have rival versions
	Newest   *steps.PastVersion `json:"newest,omitzero"`

	Files int            `json:"files,omitzero"`
	More  bool           `json:"more,omitzero"`   // the folder has paths that were not counted
	Marks map[string]int `json:"marks,omitempty"` // of the counted paths' newest versions
}

// folder lists a folder, from a path on. It reads the ledger alone, as a server need not have a workspace.
func folder(w http.ResponseWriter, r *http.Request, l *ledger.Ledger) error {
	limit, err := limitOf(r)
	if err != nil {
		return err
	}
	list := lister{ledger: (*op.Handle)(l), folder: r.URL.Query().Get("folder"), after: r.URL.Query().Get("after"), uncounted: countedInAll}
	if list.folder != "" && !strings.HasSuffix(list.folder, "/") {
		list.folder += "/"
	}
	var listing struct {
		Items []entry `json:"items"`
		Next  string  `json:"next,omitzero"` // what to give as after, if there are more
	}
	for {
		before := list.after
		entries, err := list.next(r.Context())
		if err != nil {
			return err
		}
		if len(entries) > 0 && len(listing.Items) >= limit {
			listing.Next = before
		}
		if len(entries) == 0 || listing.Next != "" {
			return reply(w, http.StatusOK, listing)
		}
		listing.Items = append(listing.Items, entries...)
	}
}

type lister struct {
	ledger        *op.Handle
	folder, after string
	uncounted     int // what is left of countedInAll
}

// next returns the entries for the next name in the folder, or none at its end.
func (s *lister) next(ctx context.Context) ([]entry, error) {
	heads, err := steps.ListPaths.Call(ctx, s.ledger, steps.ListPathsRequest{Prefix: s.folder, After: s.after, Limit: 1})
	if err != nil || len(heads.Items) == 0 {
		return nil, err
	}
	s.after = heads.Items[0].Path
	if name, _, isFolder := strings.Cut(strings.TrimPrefix(s.after, s.folder), "/"); isFolder {
		below := s.folder + name + "/"
		// This sorts after the paths in that folder, unless one starts with the same non-character.
		s.after = max(s.after, below+string(unicode.MaxRune))
		heads, err = steps.ListPaths.Call(ctx, s.ledger, steps.ListPathsRequest{Prefix: below, Limit: max(smallFolder, min(countedInOne, s.uncounted))})
		if err != nil {
			return nil, err
		}
		if s.uncounted -= len(heads.Items); heads.Cut || len(heads.Items) > smallFolder {
			brief, err := s.folderEntry(ctx, below, heads)
			return []entry{brief}, err
		}
	}
	entries := make([]entry, len(heads.Items))
	for i, head := range heads.Items {
		newest, err := newestOf(ctx, s.ledger, head)
		if err != nil {
			return nil, err
		}
		entries[i] = entry{Path: head.Path, Versions: head.Versions, Several: head.Several, Newest: &newest}
	}
	return entries, nil
}

func (s *lister) folderEntry(ctx context.Context, path string, heads op.List[steps.Head]) (entry, error) {
	brief, ids := entry{Path: path, Files: len(heads.Items), More: heads.Cut, Marks: map[string]int{}}, make([]string, len(heads.Items))
	for i, head := range heads.Items {
		ids[i] = head.Newest.ID
	}
	standings, err := steps.GetStandings.Call(ctx, s.ledger, steps.IDs{IDs: ids})
	for _, standing := range standings {
		for _, word := range against(standing) {
			brief.Marks[word]++
		}
	}
	return brief, err
}

// against lists an artifact's marks, after its status unless that is the usual one.
func against(s steps.Standing) []string {
	if s.Status == "accepted" {
		return s.Marks
	}
	return append([]string{s.Status}, s.Marks...)
}

// newestOf finds a head's version in its history, where refused work may come before it.
func newestOf(ctx context.Context, l *op.Handle, head steps.Head) (steps.PastVersion, error) {
	for limit := 1; ; limit *= 8 {
		history, err := steps.History.Call(ctx, l, steps.HistoryRequest{Path: head.Path, Limit: limit})
		for _, version := range history.Items {
			if version.ID == head.Newest.ID {
				return version, nil
			}
		}
		if err != nil || !history.Cut {
			return steps.PastVersion{}, err
		}
	}
}
