;; Echoes text and keeps a counter. It numbers requests but sends none, as it imports no network.
(component
  (core module $code
    ;; The host copies strings and lists to address 64, one over another, up to the end of the page.
    (memory (export "memory") 1)
    (func (export "realloc") (param i32 i32 i32 i32) (result i32)
      (i32.const 64))

    (global $requests (mut i32) (i32.const 0))
    (func (export "send") (param i32 i32 i32 i32 i32) (result i32)
      (global.set $requests (i32.add (global.get $requests) (i32.const 1)))
      (global.get $requests))
    ;; Ids start at 1, and 0 wraps around to the largest number.
    (func (export "repeat") (param $id i32) (result i32)
      (i32.lt_u (i32.sub (local.get $id) (i32.const 1)) (global.get $requests)))

    ;; A string is returned as the address of its start and length.
    (func (export "say") (param $start i32) (param $length i32) (result i32)
      (i32.store (i32.const 0) (local.get $start))
      (i32.store (i32.const 4) (local.get $length))
      (i32.const 0))
    (global $counter (mut i32) (i32.const 0))
    (func (export "nudge") (param $by i32) (param $priority i32) (result i32)
      (global.set $counter (i32.add (global.get $counter) (local.get $by)))
      (global.get $counter))
    (func (export "reset")
      (global.set $counter (i32.const 0))))
  (core instance $core (instantiate $code))
  (alias core export $core "memory" (core memory $memory))
  (alias core export $core "realloc" (core func $realloc))

  (type $method (enum "get" "head" "post" "put" "delete"))
  (func $send (param "method" $method) (param "url" string) (param "timeout" (option u32)) (result u32)
    (canon lift (core func $core "send") (memory $memory) (realloc $realloc)))
  (func $repeat (param "id" u32) (result bool)
    (canon lift (core func $core "repeat")))
  (instance $http
    (export "method" (type $method))
    (export "send" (func $send))
    (export "repeat" (func $repeat)))
  (export "bearpunch:probe/http@0.1.0" (instance $http))

  (func $say (param "text" string) (result string)
    (canon lift (core func $core "say") (memory $memory) (realloc $realloc)))
  (func $nudge (param "by" s16) (param "priority" s8) (result s32)
    (canon lift (core func $core "nudge")))
  (func $reset
    (canon lift (core func $core "reset")))
  (instance $echo
    (export "say" (func $say))
    (export "nudge" (func $nudge))
    (export "reset" (func $reset)))
  (export "bearpunch:probe/echo@0.1.0" (instance $echo)))
