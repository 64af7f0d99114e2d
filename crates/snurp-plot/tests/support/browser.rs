//! Opens a report in headless Chromium, and finds what a reader would find wrong with it.
//!
//! Any crate that has `serde_json` and `tempfile` for its tests can use this file:
//!
//! ```text
//! #[path = "../../snurp-plot/tests/support/browser.rs"]
//! mod browser;
//!
//! browser::check(&path_of_report);
//! ```

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

const PROGRAMS: [&str; 3] = ["chromium", "chromium-browser", "google-chrome"];
const PATIENCE: Duration = Duration::from_secs(120);

/// Chromium speaks its DevTools protocol on descriptors 3 and 4. Its sandbox cannot run as root.
const LAUNCH: &str = r#"[ "$(id -u)" = 0 ] && set -- "$@" --no-sandbox
exec "$@" --headless --disable-gpu --disable-quic --no-first-run --disable-sync \
  --disable-background-networking --disable-component-update \
  --host-resolver-rules='MAP * ~NOTFOUND' --remote-debugging-pipe \
  3<&0 4>&1 </dev/null >/dev/null 2>&1"#;

/// Lists the faults of a page's layout.
const LAYOUT: &str = r#"(() => {
  const faults = [], page = document.documentElement;
  if (page.scrollWidth > page.clientWidth) faults.push('the page scrolls sideways');
  if (!document.querySelector('link[rel=icon][href^="data:"]')) faults.push('no inline icon');
  for (const svg of document.querySelectorAll('svg')) {
    const frame = svg.getBoundingClientRect();
    if (frame.width == 0) continue;
    if (frame.width < 0.8 * svg.viewBox.baseVal.width) faults.push('a figure is too small to read');
    const texts = [...svg.querySelectorAll('text')].map(t => [t.textContent, t.getBoundingClientRect()]);
    texts.forEach(([text, a], index) => {
      if (a.width == 0) return;
      if (a.left < frame.left - 1 || a.right > frame.right + 1 ||
          a.top < frame.top - 1 || a.bottom > frame.bottom + 1) faults.push(`cut off: ${text}`);
      for (const [other, b] of texts.slice(0, index))
        if (Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2 &&
            Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2) faults.push(`${text} covers ${other}`);
    });
  }
  return faults;
})()"#;

/// Asserts that a report has no [`faults`](Browser::faults), and returns the browser that shows
/// it. Without a browser, says that the check was skipped.
pub fn check(report: &Path) -> Option<Browser> {
    let mut browser = Browser::start()?;
    let faults = browser.faults(report);
    assert!(faults.is_empty(), "{}: {faults:#?}", report.display());
    Some(browser)
}

/// A running Chromium with one tab.
pub struct Browser {
    process: Child,
    messages: Receiver<Value>,
    events: Vec<Value>,
    session: Option<Value>,
    /// Holds the profile and the downloads.
    pub folder: TempDir,
}

impl Browser {
    /// Starts the Chromium on `PATH`, or says that there is none.
    pub fn start() -> Option<Self> {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let mut places =
            std::env::split_paths(&path).flat_map(|at| PROGRAMS.map(|name| at.join(name)));
        let Some(program) = places.find(|place| place.is_file()) else {
            // Unlike `eprintln!`, this is not hidden when the test passes.
            let _ = writeln!(std::io::stderr(), "skipped: no Chromium on PATH");
            return None;
        };
        let folder = tempfile::tempdir().unwrap();
        let mut process = Command::new("sh")
            .args(["-c", LAUNCH, "sh"])
            .arg(program)
            .arg(format!(
                "--user-data-dir={}/profile",
                folder.path().display()
            ))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let output = BufReader::new(process.stdout.take().unwrap()).split(0);
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            let mut messages = output.map_while(|bytes| serde_json::from_slice(&bytes.ok()?).ok());
            messages.try_for_each(|message| sender.send(message))
        });
        let mut browser = Self {
            process,
            messages,
            events: Vec::new(),
            session: None,
            folder,
        };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let tab = json!({"targetId": tab["targetId"], "flatten": true});
        browser.session = Some(browser.call("Target.attachToTarget", tab)["sessionId"].take());
        for domain in ["Page", "Network", "Log", "Runtime"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        Some(browser)
    }

    /// Opens a file, and lists its requests, its console messages, and the text that is cut off,
    /// covered or too small at the width of a desktop or a phone.
    pub fn faults(&mut self, page: &Path) -> Vec<String> {
        let path = page.canonicalize().unwrap().display().to_string();
        let path = path
            .replace('%', "%25")
            .replace('#', "%23")
            .replace('?', "%3F");
        self.events.clear();
        let load = self.call("Page.navigate", json!({"url": format!("file://{path}")}));
        assert!(load["errorText"].is_null(), "{load}");
        self.wait_for(|event| event["method"] == "Page.loadEventFired");
        let mut faults = Vec::new();
        for width in [1280, 360] {
            let screen = json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": width < 500});
            self.call("Emulation.setDeviceMetricsOverride", screen);
            let found: Vec<String> = serde_json::from_value(self.evaluate(LAYOUT)).unwrap();
            faults.extend(found.iter().map(|fault| format!("at {width} px: {fault}")));
        }
        faults.extend(self.events.iter().filter_map(|event| {
            let details = &event["params"];
            match event["method"].as_str()? {
                "Network.requestWillBeSent" if details["requestId"] != load["loaderId"] => {
                    let url = details["request"]["url"].as_str()?;
                    (!url.starts_with("data:")).then(|| format!("request: {url}"))
                }
                "Log.entryAdded" | "Runtime.consoleAPICalled" | "Runtime.exceptionThrown" => {
                    Some(format!("console: {details}"))
                }
                _ => None,
            }
        }));
        faults
    }

    /// The value of some JavaScript on the open page.
    pub fn evaluate(&mut self, script: &str) -> Value {
        let script = json!({"expression": script, "returnByValue": true, "userGesture": true});
        let mut reply = self.call("Runtime.evaluate", script);
        assert!(reply["exceptionDetails"].is_null(), "{reply}");
        reply["result"]["value"].take()
    }

    /// Sends a command of the DevTools protocol, and returns its result.
    pub fn call(&mut self, method: &str, parameters: Value) -> Value {
        let mut command = json!({"id": 1, "method": method, "params": parameters});
        if let Some(session) = &self.session {
            command["sessionId"] = session.clone();
        }
        let input = self.process.stdin.as_mut().unwrap();
        input.write_all(format!("{command}\0").as_bytes()).unwrap();
        let mut reply = self.wait_for(|message| message["id"] == 1);
        assert!(reply["error"].is_null(), "{method}: {reply}");
        reply["result"].take()
    }

    /// Takes the first such message, waiting for it if need be.
    pub fn wait_for(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.events.iter().position(&wanted) {
                return self.events.remove(index);
            }
            let message = self.messages.recv_timeout(PATIENCE);
            self.events
                .push(message.expect("Chromium stopped answering"));
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Chromium quits when its input ends, and then its output ends too.
        drop(self.process.stdin.take());
        while self.messages.recv_timeout(Duration::from_secs(5)).is_ok() {}
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
