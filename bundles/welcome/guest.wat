;; Remembers whether the tour is visible, and accepts steps 1 to 3. It shows nothing itself.
(component
  (core module $code
    (global $visible (mut i32) (i32.const 1))
    (func (export "start") (param $step i32) (result i32)
      (if (i32.or (i32.eqz (local.get $step)) (i32.gt_u (local.get $step) (i32.const 3)))
        (then (return (i32.const 0))))
      (global.set $visible (i32.const 1))
      (i32.const 1))
    (func (export "set-visible") (param $now i32) (result i32)
      (global.get $visible)
      (global.set $visible (local.get $now))))
  (core instance $core (instantiate $code))

  (func $start (param "step" u8) (result bool)
    (canon lift (core func $core "start")))
  (func $set-visible (param "visible" bool) (result bool)
    (canon lift (core func $core "set-visible")))

  (instance $tour
    (export "start" (func $start))
    (export "set-visible" (func $set-visible)))
  (export "bearpunch:welcome/tour@0.1.0" (instance $tour)))
