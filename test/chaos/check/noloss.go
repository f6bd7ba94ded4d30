package check

// judgeNoLoss holds flotilla's writes to History.Data. Nobody confirms a deletion or asks for a new
// password, so there must be neither. A write of unknown outcome counts: it was sent.
func (w *model) judgeNoLoss() {
	type place struct{ cluster, name string }
	passwords := map[place]string{}
	for _, wr := range w.memberWrites {
		if !wr.data || wr.outcome == refused {
			continue
		}
		w.rule(ruleData, require(!wr.deletes()), wr.write, "nobody confirmed that deletion")
		if wr.outcome != accepted || wr.deletes() || wr.resource != "secrets" {
			continue
		}
		at := place{wr.cluster, wr.name}
		if last, known := passwords[at]; known {
			w.rule(rulePassword, require(wr.got.password == last), wr.write, "it changes the password")
		}
		passwords[at] = wr.got.password
	}
}
