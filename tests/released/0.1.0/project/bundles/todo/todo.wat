;; A stand-in for your own component. It hands out ids, and stores neither text nor state.
;; Compile it with `wasm-tools parse todo.wat -o todo.wasm`.
(component
  (core module $code
    ;; The host copies a call's text here, so it can be 64 KiB long. The next call overwrites it.
    (memory (export "memory") 1)
    (func (export "realloc") (param i32 i32 i32 i32) (result i32)
      (i32.const 0))

    (global $count (mut i32) (i32.const 0))
    (func (export "add") (param $text i32) (param $length i32) (result i32)
      (global.set $count (i32.add (global.get $count) (i32.const 1)))
      (global.get $count))
    ;; Ids start at 1, and 0 wraps around to the largest number.
    (func (export "set-done") (param $id i32) (param $done i32) (result i32)
      (i32.lt_u (i32.sub (local.get $id) (i32.const 1)) (global.get $count))))
  (core instance $core (instantiate $code))
  (alias core export $core "memory" (core memory $memory))
  (alias core export $core "realloc" (core func $realloc))

  (func $add (param "text" string) (result u32)
    (canon lift (core func $core "add") (memory $memory) (realloc $realloc)))
  (func $set-done (param "id" u32) (param "done" bool) (result bool)
    (canon lift (core func $core "set-done")))

  (instance $items
    (export "add" (func $add))
    (export "set-done" (func $set-done)))
  (export "example:todo/items@0.1.0" (instance $items)))
