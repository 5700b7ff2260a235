# The ledger that the commands' examples speak of. They run as ana, each in a copy of its own.

token() { record claim "$@" --json | jq -r .token; }

scene() {
	record init
	for file in raw.csv report.pdf counts.csv plot.png results.csv combined.csv notes.txt; do
		echo "$file" >"$file"
	done
	record add raw.csv --for "field measurements" --as bo                # n2 c3 a4
	record add report.pdf --for "the report" --parent a4 --as bo         # n5 c6 a7
	record need post --kind count --subject notes.txt --attempts 1       # n8
	record need post --kind survey --subject "wells in the south"        # n9
	token n9 >token                                                      # c10
	record need post --kind survey --subject "wells in the north"        # n11
	echo '{"wet":412}' | record submit - --need n11 --token "$(token n11 --as bo)" --as bo           # c12 a13
	echo '{"dry":3}' | record submit - --need n11 --token "$(token n11 --contest --as cy)" --as cy   # c14 a15

	mkdir data results downloads v2 runs figures
	echo 1 | tee data/a results/a downloads/a >v2/a
	printf '#!/bin/sh\necho "<svg/>" >figures/wells.svg\n' >plot.sh
	printf '#!/bin/sh\nrecord spend 1 >&2 && echo 144\n' >agent.sh
	printf '#!/bin/sh\n' >call-the-model
	chmod +x plot.sh agent.sh call-the-model
	cat >survey.yaml <<-END
		name: survey
		budget: {ceiling: 50, reserve: 10}
		deadline: 30m
		needs: [{kind: square, subject: twelve}]
	END
	cat >plan.yaml <<-END
		text: Rename first, then add logout.
		window: 2h
		on_lease_expiry: recover
		commitments: [{id: rename, owner: ana, text: Rename}, {id: logout, owner: ana, text: Add logout}]
	END
}

repository() { git init -qb main && git commit -qm start --allow-empty; }
offer() { record agree propose --with ana -f plan.yaml --accept --as bo; }
agreed() { repository && offer && record agree accept g16 --version 1 && git commit -qm work --allow-empty; }

# before COMMAND adds what only that command's examples need. The first thing it makes is number 16.
before() {
	TOKEN=$(cat token)
	case $1 in
	"agree deliver") agreed ;;
	wait) agreed && record agree deliver rename --commit HEAD && record agree deliver logout --commit HEAD ;;
	"agree propose" | hook* | pin) repository ;;
	agree*) offer ;;
	answer) record ask --to ana "May I?" --as bo ;;
	scope*) repository && record scope declare --path src --what "all of it" ;;
	"mission report" | "mission list" | "mission amend" | "gate run") record mission start survey.yaml ;;
	spend) record mission start survey.yaml && TOKEN=$(token --mission survey) ;;
	unhold) record hold n8 --reason "being reworded" ;;
	unveto) record veto a4 --reason withdrawn --source errata ;;
	"need reopen") record submit --need n8 --token "$(token n8)" --failed offline ;;
	"key revoke" | "key list") record key add ana ;;
	"trust grant" | "trust list" | "trust revoke")
		record trust init
		BO_KEY=$(RECORD_SIGNING_KEY=bo.key record trust id)
		RECORD_SIGNING_KEY=cy.key record trust id >cy.pub
		record trust grant bo "$BO_KEY"
		;;
	witness*)
		WITNESS_KEY=$(record checkpoint --key witness.key --json | jq -r .public_key) # any Ed25519 key will do
		record witness add https://witness.example.org "$WITNESS_KEY"
		;;
	pull) mkdir ../theirs && (cd ../theirs && record init && echo 7 >survey.csv && record add survey.csv --for "a survey" --as cy) ;;
	repair) record copy .record ../backup ;;
	completion) mkdir -p ~/.config/fish/completions ;;
	"manifest check" | "manifest diff")
		cp -R results v1
		for folder in results v1 v2; do record manifest create $folder -o $folder/SHA256SUMS; done
		cp results/SHA256SUMS .
		;;
	import)
		mkdir ~/.scienceclaw
		cp -R "$REPO/fixtures/import/stores" ~/.scienceclaw/artifacts
		cp -R "$REPO/fixtures/import/run" runs/fiber-network
		cp "$REPO/fixtures/import/openlineage.jsonl" events.jsonl
		;;
	verify)
		PUBLIC_KEY=$(record checkpoint -o monday.checkpoint --json | jq -r .public_key)
		record prove a4 -o a4.tlog-proof
		record release v1 a4
		;;
	esac
}

# before_page PAGE makes what the examples on a page of the manual take for granted.
before_page() {
	unset RECORD_ACTOR # the worktree names the actor
	mkdir shop && cd shop
	case $1 in
	docs/guides/coding-agents.md) repository ;;
	docs/reference/audit.md)
		record init
		for file in counts.csv plot.png; do echo $file >$file && record add $file --for $file; done
		;;
	docs/reference/imports.md) record init && ln -s "$REPO/fixtures" . ;;
	docs/reference/lineage.md) set -- story.svg && . "$REPO/docs/lineage-story.sh" ;;
	docs/reference/run.md) record init && printf 'apple\npear\npear\n' >sorted.txt ;;
	docs/reference/workers.md) record init ;;
	docs/reference/manifests.md)
		repository
		mkdir -p results data v1 v2/docs
		echo 1 | tee results/a data/a results.csv >v1/counts.csv
		echo 2 | tee v1/notes.txt >v2/docs/notes.txt
		echo 3 >v2/counts.csv && echo 4 >v2/figure-2.svg
		for folder in v1 v2; do record manifest create $folder -o $folder/SHA256SUMS; done
		;;
	docs/reference/recovery.md)
		record init && echo secret >key.txt
		for subject in first second; do record add key.txt --for $subject; done
		;;
	esac >/dev/null
}
