;; Runs no agent. It keeps one session, which every id stands for, so none is ever unknown.
;; Under the manual policy each `say` raises a request, numbered from 1, that can be answered once.
(component
  (core module $code
    ;; The host copies strings and lists to address 64, one over another, up to the end of the page.
    (memory (export "memory") 1)
    (func (export "realloc") (param i32 i32 i32 i32) (result i32)
      (i32.const 64))

    ;; Results are returned by address: ok at 0, err(no-pending-request) at 2, the string "s1" at 4.
    (data (i32.const 0) "\00\00" "\01\01" "\0c\00\00\00\02\00\00\00" "s1")
    (global $ok i32 (i32.const 0))
    (global $no-pending-request i32 (i32.const 2))
    (global $session-id i32 (i32.const 4))

    (global $auto (mut i32) (i32.const 0))
    (global $request (mut i32) (i32.const 0))
    (global $pending (mut i32) (i32.const 0))

    (func (export "refresh"))
    (func (export "create") (param $kind i32) (param $policy i32) (result i32)
      (global.set $auto (local.get $policy))
      (global.set $pending (i32.const 0))
      (global.get $session-id))
    (func (export "say") (param i32 i32 i32 i32) (result i32)
      (if (i32.eqz (global.get $auto))
        (then
          (global.set $request (i32.add (global.get $request) (i32.const 1)))
          (global.set $pending (i32.const 1))))
      (global.get $ok))
    (func (export "set-policy") (param i32 i32) (param $policy i32) (result i32)
      (global.set $auto (local.get $policy))
      (global.get $ok))

    (func $answer (param $id i32) (result i32)
      (if (i32.or (i32.eqz (global.get $pending)) (i32.ne (local.get $id) (global.get $request)))
        (then (return (global.get $no-pending-request))))
      (global.set $pending (i32.const 0))
      (global.get $ok))
    (func (export "respond") (param i32 i32) (param $allow i32) (result i32)
      (call $answer (global.get $request)))
    (func (export "respond-request") (param i32 i32) (param $id i32) (param $allow i32) (result i32)
      (call $answer (local.get $id))))
  (core instance $core (instantiate $code))
  (alias core export $core "memory" (core memory $memory))
  (alias core export $core "realloc" (core func $realloc))

  (type $kind (enum "coder" "reviewer" "planner"))
  (type $policy (enum "manual" "auto"))
  (type $control-error (enum "unknown-session" "no-pending-request"))
  (type $outcome (result (error $control-error)))

  (func $refresh
    (canon lift (core func $core "refresh")))
  (func $create (param "kind" $kind) (param "policy" $policy) (result string)
    (canon lift (core func $core "create") (memory $memory)))
  (func $say (param "id" string) (param "text" string) (result $outcome)
    (canon lift (core func $core "say") (memory $memory) (realloc $realloc)))
  (func $set-policy (param "id" string) (param "policy" $policy) (result $outcome)
    (canon lift (core func $core "set-policy") (memory $memory) (realloc $realloc)))
  (func $respond (param "id" string) (param "allow" bool) (result $outcome)
    (canon lift (core func $core "respond") (memory $memory) (realloc $realloc)))
  (func $respond-request (param "session" string) (param "id" u32) (param "allow" bool) (result $outcome)
    (canon lift (core func $core "respond-request") (memory $memory) (realloc $realloc)))

  (instance $control
    (export "kind" (type $kind))
    (export "policy" (type $policy))
    (export "control-error" (type $control-error))
    (export "refresh" (func $refresh))
    (export "create" (func $create))
    (export "say" (func $say))
    (export "set-policy" (func $set-policy))
    (export "respond" (func $respond))
    (export "respond-request" (func $respond-request)))
  (export "bearpunch:agents/control@0.1.0" (instance $control)))
