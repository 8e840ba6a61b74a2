//! A guard for the test programs that are meant to run compiled code.

#[test]
fn no_rule_here_turns_compiled_code_off() {
    autodiff_runtime::gradient!(|x: f64| x, 1.0);
    assert!(!autodiff_runtime::private::is_any_replaced(), "move that rule's test to `overriding`");
}
