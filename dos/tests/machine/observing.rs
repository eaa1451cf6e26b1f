//! Observed runs.

use godmom_dos::{Adapter, BusCycle, CycleKind, Machine, Observer, Registers, ServiceCall, Stop};

use crate::pc::{CLOCK_HZ, Pc};

#[derive(Default)]
struct Log {
    lines: Vec<String>,
    stop_at: Option<u32>,
}

impl Observer for Log {
    fn bus_cycle(&mut self, cycle: &BusCycle) {
        if cycle.kind == CycleKind::PortWrite {
            self.lines.push(format!("out {:X}, {:X}", cycle.address, cycle.data));
        }
    }

    fn interrupt(&mut self, vector: u8, _: &Registers) {
        self.lines.push(format!("int {vector:X}"));
    }

    fn service(&mut self, call: &ServiceCall) {
        let on_screen = call.accesses.iter().filter(|access| access.written && access.address >= 0xB_8000);
        let written: Vec<u8> = on_screen.map(|access| access.value).collect();
        self.lines.push(format!("{} {written:X?}", call.name()));
    }

    fn should_stop(&mut self, _: &Machine, next: Option<u32>) -> bool {
        next.is_some() && next == self.stop_at
    }
}

#[test]
fn an_observer_sees_interrupts_services_and_ports_and_can_stop() {
    let mut pc = Pc::new(Adapter::Ega);
    let end = pc.begin(&[0xCD, 0x10], pc.registers([0x0E41]));
    pc.machine.key(0x1E, true);
    let mut log = Log { stop_at: Some(end), ..Log::default() };
    assert_eq!(pc.machine.run_observed(CLOCK_HZ, &mut log), Stop::Breakpoint(end));
    assert_eq!(log.lines, ["int 9", "key interrupt []", "out 20, 20", "int 10", "teletype [41]"]);
}

#[test]
fn device_summaries_follow_the_devices() {
    let mut pc = Pc::in_mode(Adapter::Vga, 0x12);
    pc.output(0x21, &[0xBC]);
    let fields: Vec<_> = pc.machine.devices().into_iter().flat_map(|device| device.fields).collect();
    assert!(fields.contains(&("mask", "BC".into())) && fields.contains(&("mode", "VGA 12h, 640x480".into())));
}
