package validate

import (
	"slices"
	"strconv"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
)

func checkJob(root place, job *batchv1.Job) {
	p := root.at("spec")
	checkJobSpec(p, &job.Spec)
	if manual := job.Spec.ManualSelector; manual != nil && *manual {
		checkSelector(p.at("selector"), job.Spec.Selector)
		if p.at("selector").require(job.Spec.Selector != nil) {
			checkSelected(p, job.Spec.Selector, &job.Spec.Template)
		}
	} else if len(job.Name) > 63 {
		root.at("metadata", "name").fail("is longer than 63 characters, and a Job's name becomes a label of its pods")
	}
}

func checkJobSpec(p place, spec *batchv1.JobSpec) {
	atLeast(p.at("parallelism"), spec.Parallelism, 0)
	atLeast(p.at("completions"), spec.Completions, 0)
	atLeast(p.at("backoffLimit"), spec.BackoffLimit, 0)
	atLeast(p.at("activeDeadlineSeconds"), spec.ActiveDeadlineSeconds, 0)
	atLeast(p.at("ttlSecondsAfterFinished"), spec.TTLSecondsAfterFinished, 0)
	unsetOr(p.at("completionMode"), spec.CompletionMode, "NonIndexed", "Indexed")
	if mode := spec.CompletionMode; mode != nil && *mode == batchv1.IndexedCompletion && spec.Parallelism != nil {
		p.at("completions").require(spec.Completions != nil)
	}
	restart := p.at("template", "spec", "restartPolicy")
	if spec.PodFailurePolicy != nil {
		oneOf(restart, spec.Template.Spec.RestartPolicy, "Never")
	} else {
		oneOf(restart, spec.Template.Spec.RestartPolicy, "OnFailure", "Never")
	}
	checkPodTemplate(p.at("template"), &spec.Template)
}

func checkCronJob(root place, job *batchv1.CronJob) {
	if len(job.Name) > 52 {
		root.at("metadata", "name").fail("is longer than 52 characters, the limit for a CronJob")
	}
	p, spec := root.at("spec"), &job.Spec
	if p.at("schedule").require(spec.Schedule != "") {
		checkSchedule(p.at("schedule"), spec.Schedule)
	}
	defaultOr(p.at("concurrencyPolicy"), spec.ConcurrencyPolicy, "Allow", "Forbid", "Replace")
	atLeast(p.at("startingDeadlineSeconds"), spec.StartingDeadlineSeconds, 0)
	atLeast(p.at("successfulJobsHistoryLimit"), spec.SuccessfulJobsHistoryLimit, 0)
	atLeast(p.at("failedJobsHistoryLimit"), spec.FailedJobsHistoryLimit, 0)
	checkJobSpec(p.at("jobTemplate", "spec"), &spec.JobTemplate.Spec)
	p.at("jobTemplate", "spec", "selector").forbid(spec.JobTemplate.Spec.Selector != nil, "in a CronJob")
}

func checkSchedule(p place, schedule string) {
	if strings.Contains(schedule, "TZ") {
		if !p.version.Before(29) {
			p.failWithHint("use spec.timeZone", "cannot name a time zone")
		}
		return
	}
	if !validSchedule(schedule) {
		p.failWithHint(`give minute, hour, day, month and weekday, as in "30 2 * * 1-5", or "@daily"`, "is not a cron schedule")
	}
}

func validSchedule(schedule string) bool {
	if interval, ok := strings.CutPrefix(schedule, "@every "); ok {
		_, err := time.ParseDuration(interval)
		return err == nil
	}
	if strings.HasPrefix(schedule, "@") {
		return slices.Contains([]string{"@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"}, schedule)
	}
	units := []cronUnit{{0, 59, ""}, {0, 23, ""}, {1, 31, ""}, {1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"}, {0, 6, "sun mon tue wed thu fri sat"}}
	return slices.EqualFunc(units, strings.Fields(schedule), cronUnit.allows)
}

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
		if from, to := u.number(first), u.number(last); first != "*" && first != "?" && (from < u.low || to > u.high || from > to) {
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
