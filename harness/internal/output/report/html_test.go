package report

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/mcosim/mcosim/harness/internal/record"
	"github.com/mcosim/mcosim/harness/internal/result"
	"github.com/mcosim/mcosim/internal/mco"
)

func startChromium(t *testing.T) context.Context {
	// On GitHub's runners, chromium is a bare build that cannot start its sandbox.
	path, err := exec.LookPath("google-chrome")
	if err != nil {
		path, err = exec.LookPath("chromium")
	}
	if err != nil && slices.Contains(strings.Split(os.Getenv("MCOSIM_TEST_REQUIRE"), ","), "chromium") {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("needs google-chrome or chromium on PATH")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.WindowSize(1280, 900))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	return ctx
}

// largeReport has 300 results. The last one fails, and is hostile in every field.
func largeReport() result.Report {
	var report result.Report
	for n := range 299 {
		r := sample().Results[0]
		r.ID = result.ID{Scenario: fmt.Sprint("scenario-", n/14), Variant: []string{"bug", "fixed"}[n/7%2], Platform: mco.Platforms()[n%7]}
		for i := range 200 {
			r.Timeline = append(r.Timeline, result.Event{Seconds: float64(i), Actor: fmt.Sprint("node-", i%8), Type: record.Log, Message: fmt.Sprint("line ", i)})
		}
		report.Results = append(report.Results, r)
	}
	report.Results = append(report.Results, hostileResult(hostile))
	report.Skipped = []result.Skipped{{ID: result.ID{Scenario: "other", Variant: "bug", Platform: "aws"}, Reason: hostile}}
	return report
}

func TestPageInABrowser(t *testing.T) {
	ctx := startChromium(t)
	pages := map[string]string{"/": written(t, HTML, largeReport()), "/gate": written(t, HTML, sampleGate())}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, pages[r.URL.Path]) }))
	defer server.Close()

	const shown = `document.querySelector("article:not([hidden])")`
	count := func(selector string) string { return fmt.Sprintf("document.querySelectorAll(%q).length", selector) }
	do := func(actions ...chromedp.Action[chromedp.Void]) {
		t.Helper()
		if err := chromedp.Do(ctx, actions...); err != nil {
			t.Fatal(err)
		}
	}
	expect := func(expression string, want any) {
		t.Helper()
		if got, err := chromedp.Run(ctx, chromedp.Evaluate[string]("String("+expression+")")); err != nil || got != fmt.Sprint(want) {
			t.Errorf("%s: got %q, %v; want %v", expression, got, err, want)
		}
	}

	do(chromedp.Navigate(server.URL))
	expect(count("nav a[href]"), 300)
	expect(shown+".id", "run-299")
	for _, selector := range []string{".failure dd", ".errors div", ".calls div", ".build b", ".source li:last-child", ".cause h4 div", ".cause .second", "button.lane span", ".events span:last-child"} {
		expect(fmt.Sprintf("%s.querySelector(%q).textContent", shown, selector), hostile)
	}
	expect(`document.querySelector("nav a.skipped").title`, hostile)
	expect(count("img, #injected"), 0)
	expect(shown+`.querySelector(".events span:nth-child(2)").textContent`, "2.5s")
	expect("document.title", "mcosim: 299 passed, 1 failed, 1 skipped")
	expect(`performance.getEntriesByType("resource").filter(r => !r.name.endsWith("favicon.ico")).length`, 0)

	do(chromedp.Click(chromedp.CSS(`nav a[href="#run-3"]`)), chromedp.WaitVisible(chromedp.CSS("#run-3 .lanes")))
	expect(count("article:not([hidden])"), 1)
	expect(shown+`.querySelector("mark").textContent`, "FeatureGate/cluster spec.featureSet")
	expect(count("#run-3 button.lane"), 8)
	expect(count("#run-3 .events div"), 200)
	do(chromedp.Click(chromedp.CSS("#run-3 button.lane span")))
	expect(count("#run-3 .events div"), 25)
	do(chromedp.SendKeys(chromedp.CSS("#run-3 .log-search"), "LINE 19"))
	expect(shown+`.querySelector(".count").textContent`, "1 of 200 lines")
	expect(shown+`.querySelector(".events span:last-child").textContent`, "line 192")

	do(chromedp.SendKeys(chromedp.CSS("#search"), "scenario-20/fixed"))
	expect(count("nav .variant:not([hidden])"), 1)
	do(chromedp.Click(chromedp.CSS("#failures")))
	expect(count("nav .variant:not([hidden])"), 0)

	do(chromedp.Navigate(server.URL + "/gate"))
	expect(shown+`.querySelector(".verdict dt").textContent`, "regressed")
	do(chromedp.SendKeys(chromedp.CSS("#search"), "guarded"))
	expect(count("nav .variant:not([hidden])"), 1)
}
