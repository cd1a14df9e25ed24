package validate

import (
	"slices"
	"strconv"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
)

func checkJob(root place, job *batchv1.Job) {
	p := root.child("spec")
	checkJobSpec(p, &job.Spec)
	if isTrue(job.Spec.ManualSelector) {
		checkSelector(p.child("selector"), job.Spec.Selector)
		if p.child("selector").require(job.Spec.Selector != nil) {
			checkSelected(p, job.Spec.Selector, &job.Spec.Template)
		}
	} else if len(job.Name) > 63 {
		root.child("metadata", "name").
			fail("is longer than 63 characters, and a Job's name becomes a label of its pods")
	}
}

func checkJobSpec(p place, spec *batchv1.JobSpec) {
	atLeast(p.child("parallelism"), spec.Parallelism, 0)
	atLeast(p.child("completions"), spec.Completions, 0)
	atLeast(p.child("backoffLimit"), spec.BackoffLimit, 0)
	atLeast(p.child("activeDeadlineSeconds"), spec.ActiveDeadlineSeconds, 0)
	atLeast(p.child("ttlSecondsAfterFinished"), spec.TTLSecondsAfterFinished, 0)
	unsetOr(p.child("completionMode"), spec.CompletionMode, "NonIndexed", "Indexed")
	if mode := spec.CompletionMode; mode != nil && *mode == batchv1.IndexedCompletion && spec.Parallelism != nil {
		p.child("completions").require(spec.Completions != nil)
	}
	restart := p.child("template", "spec", "restartPolicy")
	if spec.PodFailurePolicy != nil {
		oneOf(restart, spec.Template.Spec.RestartPolicy, "Never")
	} else {
		oneOf(restart, spec.Template.Spec.RestartPolicy, "OnFailure", "Never")
	}
	checkPodTemplate(p.child("template"), &spec.Template)
}

func checkCronJob(root place, job *batchv1.CronJob) {
	if len(job.Name) > 52 {
		root.child("metadata", "name").fail("is longer than 52 characters, the limit for a CronJob")
	}
	p := root.child("spec")
	spec := &job.Spec
	if p.child("schedule").require(spec.Schedule != "") {
		checkSchedule(p.child("schedule"), spec.Schedule)
	}
	defaultOr(p.child("concurrencyPolicy"), spec.ConcurrencyPolicy, "Allow", "Forbid", "Replace")
	atLeast(p.child("startingDeadlineSeconds"), spec.StartingDeadlineSeconds, 0)
	atLeast(p.child("successfulJobsHistoryLimit"), spec.SuccessfulJobsHistoryLimit, 0)
	atLeast(p.child("failedJobsHistoryLimit"), spec.FailedJobsHistoryLimit, 0)
	checkJobSpec(p.child("jobTemplate", "spec"), &spec.JobTemplate.Spec)
	p.child("jobTemplate", "spec", "selector").forbid(spec.JobTemplate.Spec.Selector != nil, "in a CronJob")
}

func checkSchedule(p place, schedule string) {
	if strings.Contains(schedule, "TZ") {
		if !p.version.Before(29) {
			p.failWithHint("use spec.timeZone", "cannot name a time zone")
		}
		return
	}
	if !validSchedule(schedule) {
		const hint = `give minute, hour, day, month and weekday, as in "30 2 * * 1-5", or "@daily"`
		p.failWithHint(hint, "is not a cron schedule")
	}
}

func validSchedule(schedule string) bool {
	if interval, ok := strings.CutPrefix(schedule, "@every "); ok {
		_, err := time.ParseDuration(interval)
		return err == nil
	}
	if strings.HasPrefix(schedule, "@") {
		shorthands := []string{"@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"}
		return slices.Contains(shorthands, schedule)
	}
	units := []cronUnit{
		{low: 0, high: 59},
		{low: 0, high: 23},
		{low: 1, high: 31},
		{low: 1, high: 12, names: "jan feb mar apr may jun jul aug sep oct nov dec"},
		{low: 0, high: 6, names: "sun mon tue wed thu fri sat"},
	}
	return slices.EqualFunc(units, strings.Fields(schedule), cronUnit.allows)
}

// cronUnit is one of the five fields of a schedule. Its names stand for the numbers from low upward.
type cronUnit struct {
	low, high int
	names     string
}

func (u cronUnit) allows(ranges string) bool {
	for part := range strings.FieldsFuncSeq(ranges, func(r rune) bool { return r == ',' }) {
		span, step, hasStep := strings.Cut(part, "/")
		if every, err := strconv.Atoi(step); hasStep && (err != nil || every < 1) {
			return false
		}
		first, last, hasLast := strings.Cut(span, "-")
		if !hasLast {
			last = first
		}
		if first == "*" || first == "?" {
			continue
		}
		from := u.number(first)
		to := u.number(last)
		if from < u.low || to > u.high || from > to {
			return false
		}
	}
	return true
}

func (u cronUnit) number(word string) int {
	if i := slices.Index(strings.Fields(u.names), strings.ToLower(word)); i >= 0 {
		return u.low + i
	}
	if number, err := strconv.Atoi(word); err == nil {
		return number
	}
	return -1
}
