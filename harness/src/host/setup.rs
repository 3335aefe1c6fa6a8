//! The package manager's configuration at the start, as the same files on every target.

use std::fmt::Write;

use crate::scenario::{Manager, Scenario};

/// Paths and contents. `host.files` go on top of these.
pub fn manager_files(scenario: &Scenario) -> Vec<(String, String)> {
    let host = &scenario.host;
    let (config_path, repo_folder) = match host.manager {
        Manager::Dnf | Manager::Dnf5 => ("/etc/dnf/dnf.conf", "/etc/yum.repos.d"),
        Manager::Zypper => ("/etc/zypp/zypp.conf", "/etc/zypp/repos.d"),
    };
    let mut config = String::from("[main]\n");
    for (key, value) in &host.config {
        let _ = writeln!(config, "{key}={value}");
    }
    let mut files = vec![(config_path.to_owned(), config)];
    for repo in &scenario.repos {
        let settings = host.repos.get(&repo.name).cloned().unwrap_or_default();
        if settings.configured {
            let (name, url, enabled) = (&repo.name, repo.url(), u8::from(settings.enabled));
            let priority = settings.priority.map(|priority| format!("priority={priority}\n")).unwrap_or_default();
            let text = format!("[{name}]\nname={name}\nbaseurl={url}\nenabled={enabled}\ngpgcheck=0\n{priority}");
            files.push((format!("{repo_folder}/{name}.repo"), text));
        }
    }
    files
}
