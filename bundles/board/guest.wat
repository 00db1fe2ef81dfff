;; Counts its runs, and takes every id but 0 for a finding. It analyzes, opens and changes nothing.
(component
  (core module $code
    ;; The host copies strings and lists to address 64, one over another, up to the end of the page.
    (memory (export "memory") 1)
    (func (export "realloc") (param i32 i32 i32 i32) (result i32)
      (i32.const 64))

    (global $runs (mut i32) (i32.const 0))
    (func (export "analyze") (param $clean i32) (result i32)
      (if (local.get $clean)
        (then (global.set $runs (i32.const 0))))
      (global.set $runs (i32.add (global.get $runs) (i32.const 1)))
      (global.get $runs))
    (func (export "filter") (param i32 i32 i32))
    (func (export "open-file") (param i32 i32 i32))

    (func $exists (export "apply-fix") (param $id i32) (result i32)
      (i32.ne (local.get $id) (i32.const 0)))
    (func (export "decide") (export "assign") (param $id i32) (param i32 i32 i32) (result i32)
      (call $exists (local.get $id)))
    (func (export "dismiss") (param $id i32) (param i32 i32) (result i32)
      (call $exists (local.get $id))))
  (core instance $core (instantiate $code))
  (alias core export $core "memory" (core memory $memory))
  (alias core export $core "realloc" (core func $realloc))

  (type $severities (flags "error" "warning" "info" "hint"))
  (type $verdict
    (variant (case "open") (case "accepted") (case "duplicate-of" u32) (case "dismissed" string)))

  (func $analyze (param "clean" bool) (result u32)
    (canon lift (core func $core "analyze")))
  (func $filter (param "severities" $severities) (param "folders" (list string))
    (canon lift (core func $core "filter") (memory $memory) (realloc $realloc)))
  (func $open-file (param "path" string) (param "line" u32)
    (canon lift (core func $core "open-file") (memory $memory) (realloc $realloc)))
  (func $apply-fix (param "id" u32) (result bool)
    (canon lift (core func $core "apply-fix")))
  (func $decide (param "id" u32) (param "verdict" $verdict) (result bool)
    (canon lift (core func $core "decide") (memory $memory) (realloc $realloc)))
  (func $assign (param "id" u32) (param "to" (option string)) (result bool)
    (canon lift (core func $core "assign") (memory $memory) (realloc $realloc)))
  (func $dismiss (param "id" u32) (param "reason" string) (result bool)
    (canon lift (core func $core "dismiss") (memory $memory) (realloc $realloc)))

  (instance $findings
    (export "severities" (type $severities))
    (export "verdict" (type $verdict))
    (export "analyze" (func $analyze))
    (export "filter" (func $filter))
    (export "open-file" (func $open-file))
    (export "apply-fix" (func $apply-fix))
    (export "decide" (func $decide))
    (export "assign" (func $assign))
    (export "dismiss" (func $dismiss)))
  (export "bearpunch:board/findings@0.1.0" (instance $findings)))
