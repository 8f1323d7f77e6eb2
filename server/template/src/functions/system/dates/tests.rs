//! Answers from Helm. None depends on the machine's zone.

use values::Dialect;

use crate::Chance;
use crate::testing::{check, check_fails, render_as};

#[track_caller]
fn check_written(layout: &str, seconds: i64, zone: &str, written: &str) {
    check(&format!("{{{{ dateInZone {layout:?} {seconds} {zone:?} }}}}"), written);
}

#[track_caller]
fn check_read(layout: &str, text: &str, in_utc: &str) {
    check(
        &format!("{{{{ (mustToDate {layout:?} {text:?}).UTC }}}}"),
        &format!("{in_utc} +0000 UTC"),
    );
}

#[track_caller]
fn check_on_january_31(action: &str, expected: &str) {
    let time = r#"toDate "2006-01-02T15:04:05Z07:00" "2020-01-31T10:20:30.5Z""#;
    check(&format!("{{{{ $t := {time} }}}}{{{{ {action} }}}}"), expected);
}

#[test]
fn layouts_are_spelled_with_the_reference_time() {
    let seconds = 1_614_834_367;
    check_written("Mon Monday Jan January", seconds, "UTC", "Thu Thursday Mar March");
    check_written("_2 __2 002 _2006 06 1 3pm", seconds, "UTC", " 4  63 063 _2021 21 3 5am");
    check_written("05.000 05.999 v1 Janet %Y", seconds, "UTC", "07.000 07 v3 Janet %Y");
}

#[test]
fn zones_are_found_by_their_exact_name() {
    check_written("15:04 MST Z07:00", 1_625_000_000, "Europe/Berlin", "22:53 CEST +02:00");
    check_written("15:04 MST Z07:00", 1_625_000_000, "europe/berlin", "20:53 UTC Z");
}

#[test]
fn years_have_no_bounds() {
    check_written("Mon 2006-01-02", 1_700_000_000_000, "UTC", "Sun 55840-11-08");
    check_written("2006", -62_200_000_000, "UTC", "-0002");
}

#[test]
fn reading_is_lenient_where_go_is() {
    check_read("2 Jan 06 3:04PM -0700", "5  mar 69 1:02PM +0130", "1969-03-05 11:32:00");
    check_read("2006 002 15:04:05Z07", "2020 060 1:02:03,25Z", "2020-02-29 01:02:03.25");
    check_read("2006 15 MST", "2020 10 XYZT", "2020-01-01 10:00:00");
}

#[test]
fn text_that_does_not_fit_gives_the_zero_time_or_says_why() {
    check(r#"{{ toDate "2006" "junk" }}"#, "0001-01-01 00:00:00 +0000 UTC");
    check_fails(r#"{{ mustToDate "2006-01-02" "2021-13-01" }}"#, r#""13-01" does not fit"#);
    check_fails(r#"{{ mustToDate "2006-01-02" "2021-02-29" }}"#, "no such day");
    check_fails(r#"{{ mustToDate "2006" "2021-02" }}"#, "left over");
}

#[test]
fn times_and_durations_have_methods() {
    check_on_january_31("$t.AddDate 0 1 0", "2020-03-02 10:20:30.5 +0000 UTC");
    check_on_january_31("$t.Round 1e9", "2020-01-31 10:20:31 +0000 UTC");
    check_on_january_31(r#"printf "%s %d %v" $t.Month $t.Weekday $t.Location"#, "January 5 UTC");
    check_on_january_31(r#"((dateModify "90m" $t).Sub $t).Hours"#, "1.5");
    check_on_january_31(r#"dateModify "1d" $t | unixEpoch"#, "1580466030");
}

#[test]
fn durations_come_only_from_strings_and_int64() {
    check(
        r#"{{ duration "3725" }} {{ duration (int64 90) }} {{ duration 90 }}"#,
        "1h2m5s 1m30s 0s",
    );
    check(
        r#"{{ duration "9999999999999999999 x" }} {{ duration "9999999999999999999" }}"#,
        "0s -1s",
    );
    check(r#"{{ durationRound "1h" }} {{ durationRound "-1000h" }}"#, "60m 1mo");
}

#[test]
fn the_stable_clock_stands_still() {
    let source = r#"{{ now.UTC }}, {{ now | dateModify "-90m" | ago }}"#;
    let rendered = render_as(Dialect::HELM_4, Chance::Stable, source).unwrap();
    assert_eq!(rendered, "2025-01-02 15:04:05 +0000 UTC, 1h30m0s");
    check("{{ gt now.Year 2025 }}", "true");
}
