;; The plugin's guest: it keeps a list of items in memory. It is in WebAssembly text so that it needs no
;; other compiler. After an edit, `planish run guest` turns it into todo.wasm, which is what runs.
(component
  (import "planish:host/events@0.1.0" (instance $events
    (export "view-changed" (func (param "view" string)))))

  (core module $storage
    (memory (export "memory") 1)

    ;; THE VIEW'S DATA. When the surface's fields change, change these two lines of JSON to match.
    ;; Write ' for a double quote. $R is the rows, and $I, $T and $S are a row's id, text and state.
    (data (i32.const 0x1000) "{'items': [$R], 'new': {}}")
    (data (i32.const 0x2000) "{'id': $I, 'text': '$T', 'state': '$S', 'due': null}")

    (data (i32.const 0x100) "open")
    (data (i32.const 0x200) "done")
    (data (i32.const 0x300) "0123456789abcdef")
    (data (i32.const 0x400) "\\u00"))
  (core instance $storage (instantiate $storage))
  (alias core export $storage "memory" (core memory $memory))
  (core func $view-changed (canon lower (func $events "view-changed") (memory $memory)))

  (core module $code
    (import "storage" "memory" (memory 1))
    (import "host" "view-changed" (func $view-changed (param i32 i32)))

    ;; An item is five numbers: the next item's address, its id, whether it is done, and its text's
    ;; address and length. Address 0 holds the address of the first item.
    (global $last (mut i32) (i32.const 0))
    (global $count (mut i32) (i32.const 0))
    ;; The id of the view, as the host gave it to `render`.
    (global $view (mut i32) (i32.const 0))
    (global $view-length (mut i32) (i32.const 0))
    ;; The memory from here on is unused.
    (global $free (mut i32) (i32.const 0x3000))

    (func (export "add") (param $text i32) (param $length i32) (result i32)
      (local $item i32)
      (local.set $item (call $allocate (i32.const 20)))
      (global.set $count (i32.add (global.get $count) (i32.const 1)))
      (i32.store offset=0 (local.get $item) (i32.const 0))
      (i32.store offset=4 (local.get $item) (global.get $count))
      (i32.store offset=8 (local.get $item) (i32.const 0))
      (i32.store offset=12 (local.get $item) (local.get $text))
      (i32.store offset=16 (local.get $item) (local.get $length))
      (i32.store (global.get $last) (local.get $item))
      (global.set $last (local.get $item))
      (call $changed)
      (global.get $count))

    (func (export "set-done") (param $id i32) (param $done i32) (result i32)
      (local $item i32)
      (loop $next
        (local.set $item (i32.load (local.get $item)))
        (if (i32.eqz (local.get $item)) (then (return (i32.const 0))))
        (br_if $next (i32.ne (i32.load offset=4 (local.get $item)) (local.get $id))))
      (i32.store offset=8 (local.get $item) (local.get $done))
      (call $changed)
      (i32.const 1))

    ;; The result is at address 16: a 0 for `ok`, and then the address and length of the JSON.
    (func (export "render") (param $view i32) (param $length i32) (result i32)
      (local $json i32)
      (global.set $view (local.get $view))
      (global.set $view-length (local.get $length))
      (local.set $json (global.get $free))
      (call $write-template (i32.const 0x1000) (i32.const 0))
      (i32.store (i32.const 20) (local.get $json))
      (i32.store (i32.const 24) (i32.sub (global.get $free) (local.get $json)))
      ;; The host copies the JSON before its next call, so that memory can be used again.
      (global.set $free (local.get $json))
      (i32.const 16))

    ;; The host calls this to get memory for a string that it passes in.
    (func (export "realloc") (param $old i32) (param $old-size i32) (param i32) (param $size i32) (result i32)
      (local $new i32)
      (if (i32.le_u (local.get $size) (local.get $old-size)) (then (return (local.get $old))))
      (local.set $new (call $allocate (local.get $size)))
      (memory.copy (local.get $new) (local.get $old) (local.get $old-size))
      (local.get $new))

    ;; Tell the host to render again, if it has rendered before.
    (func $changed
      (if (global.get $view-length)
        (then (call $view-changed (global.get $view) (global.get $view-length)))))

    (func $allocate (param $size i32) (result i32)
      (local $start i32)
      (local.set $start (global.get $free))
      (global.set $free (i32.add (local.get $start) (local.get $size)))
      (loop $grow
        (if (i32.ge_u (i32.shr_u (global.get $free) (i32.const 16)) (memory.size))
          (then
            (br_if $grow (i32.ne (memory.grow (i32.const 1)) (i32.const -1)))
            (unreachable))))
      (local.get $start))

    ;; Write the text at an address, up to its zero byte, and fill in its placeholders from an item.
    (func $write-template (param $at i32) (param $item i32)
      (local $byte i32)
      (loop $next
        (local.set $byte (i32.load8_u (local.get $at)))
        (if (i32.eqz (local.get $byte)) (then (return)))
        (if (i32.eq (local.get $byte) (i32.const 0x27 (; ' ;))) (then (local.set $byte (i32.const 0x22))))
        (if (i32.eq (local.get $byte) (i32.const 0x24 (; $ ;)))
          (then
            (local.set $at (i32.add (local.get $at) (i32.const 1)))
            (call $write-placeholder (i32.load8_u (local.get $at)) (local.get $item)))
          (else (call $write (local.get $byte))))
        (local.set $at (i32.add (local.get $at) (i32.const 1)))
        (br $next)))

    (func $write-placeholder (param $letter i32) (param $item i32)
      (if (i32.eq (local.get $letter) (i32.const 0x52 (; R ;)))
        (then (return (call $write-rows))))
      (if (i32.eq (local.get $letter) (i32.const 0x49 (; I ;)))
        (then (return (call $write-number (i32.load offset=4 (local.get $item))))))
      (if (i32.eq (local.get $letter) (i32.const 0x54 (; T ;)))
        (then (return
          (call $write-text (i32.load offset=12 (local.get $item)) (i32.load offset=16 (local.get $item))))))
      (if (i32.eq (local.get $letter) (i32.const 0x53 (; S ;)))
        (then (return (call $write-template
          (select (i32.const 0x200) (i32.const 0x100) (i32.load offset=8 (local.get $item)))
          (local.get $item)))))
      ;; Any other character stands for itself, so $$ is a dollar sign.
      (call $write (local.get $letter)))

    (func $write-rows
      (local $item i32)
      (loop $next
        (local.set $item (i32.load (local.get $item)))
        (if (i32.eqz (local.get $item)) (then (return)))
        (call $write-template (i32.const 0x2000) (local.get $item))
        (if (i32.load (local.get $item)) (then (call $write (i32.const 0x2c (; , ;)))))
        (br $next)))

    (func $write-number (param $number i32)
      (if (i32.ge_u (local.get $number) (i32.const 10))
        (then (call $write-number (i32.div_u (local.get $number) (i32.const 10)))))
      (call $write-digit (i32.rem_u (local.get $number) (i32.const 10))))

    ;; Write the inside of a JSON string. A control character, a quote or a backslash becomes \u00XX.
    (func $write-text (param $at i32) (param $length i32)
      (local $byte i32)
      (loop $next
        (if (i32.eqz (local.get $length)) (then (return)))
        (local.set $byte (i32.load8_u (local.get $at)))
        (if (i32.or
              (i32.lt_u (local.get $byte) (i32.const 0x20))
              (i32.or (i32.eq (local.get $byte) (i32.const 0x22)) (i32.eq (local.get $byte) (i32.const 0x5c))))
          (then
            (call $write-template (i32.const 0x400) (i32.const 0))
            (call $write-digit (i32.div_u (local.get $byte) (i32.const 16)))
            (call $write-digit (i32.rem_u (local.get $byte) (i32.const 16))))
          (else (call $write (local.get $byte))))
        (local.set $at (i32.add (local.get $at) (i32.const 1)))
        (local.set $length (i32.sub (local.get $length) (i32.const 1)))
        (br $next)))

    (func $write-digit (param $digit i32)
      (call $write (i32.load8_u offset=0x300 (local.get $digit))))

    (func $write (param $byte i32)
      (i32.store8 (call $allocate (i32.const 1)) (local.get $byte))))

  (core instance $code (instantiate $code
    (with "storage" (instance $storage))
    (with "host" (instance (export "view-changed" (func $view-changed))))))
  (alias core export $code "realloc" (core func $realloc))

  (func $add (param "text" string) (result u32)
    (canon lift (core func $code "add") (memory $memory) (realloc $realloc)))
  (func $set-done (param "id" u32) (param "done" bool) (result bool)
    (canon lift (core func $code "set-done")))
  (func $render (param "view" string) (result (result string (error string)))
    (canon lift (core func $code "render") (memory $memory) (realloc $realloc)))

  (instance $items
    (export "add" (func $add))
    (export "set-done" (func $set-done)))
  (export "example:todo/items@0.1.0" (instance $items))

  (instance $views
    (export "render" (func $render)))
  (export "planish:host/views@0.1.0" (instance $views)))
