//! The options and verbs of dnf5. Unlike in dnf 4, a verb's own options count only after it.

use crate::manager::arguments::{Grammar, Options};

const GLOBAL: Options = &[
    "--help -h",
    "--version",
    "--config= -c",
    "--quiet -q",
    "--cacheonly -C",
    "--refresh",
    "--setopt=",
    "--assumeyes -y",
    "--assumeno",
    "--best",
    "--nobest --no-best",
    "--allow-vendor-change",
    "--no-allow-vendor-change",
    "--exclude= -x",
    "--enablerepo= --enable-repo",
    "--disablerepo= --disable-repo",
    "--repo= --repoid",
    "--nogpgcheck --no-gpgchecks",
];

const WITHOUT_BEARING: Options = &[
    "--color=",
    "--nodocs --no-docs",
    "--noplugins --no-plugins",
    "--enableplugin= --enable-plugin",
    "--disableplugin= --disable-plugin",
    "--comment=",
    "--use-host-config",
    "--show-new-leaves",
    "--debugsolver",
    "--skip-file-locks",
];

const UNMODELLED: Options = &[
    "--repofrompath=",
    "--setvar=",
    "--installroot=",
    "--releasever=",
    "--releasever-major=",
    "--releasever-minor=",
    "--forcearch=",
    "--dump-main-config",
    "--dump-repo-config=",
    "--dump-variables",
    "--installed-from-repo=",
    "--from-repo=",
    "--from-vendor=",
    "--transient",
    "--type=",
    "--json",
    "--recent",
    "--changelogs",
];

const LATER: Options = &["--offline", "--store="];
const ADDING: Options = &["--allowerasing", "--skip-unavailable", "--downloadonly", "--offline", "--store="];
const DOWNGRADING: Options = &["--allow-downgrade", "--no-allow-downgrade"];
const SKIPPING: Options = &["--skip-broken"];
const ADVISORIES: Options = &[
    "--security --bugfix --enhancement --newpackage --minimal",
    "--advisory= --advisories --advisory-severities --bz --bzs --cve --cves",
];
const REMOVING: Options = &["--noautoremove --no-autoremove", "--oldinstallonly", "--duplicates", "--limit="];
const LISTING: Options = &[
    "--showduplicates",
    "--installed",
    "--available",
    "--extras",
    "--obsoletes",
    "--upgrades --updates",
    "--autoremove",
];

/// What may come before the verb.
pub const LEADING: Grammar =
    Grammar { known: &[GLOBAL, WITHOUT_BEARING], unmodelled: UNMODELLED, options_first: true, abbreviations: false };

/// The main settings, which are all that `--setopt` takes, beside those that start with `color`.
const SETTINGS: &str = "allow_downgrade allow_vendor_change assumeno assumeyes autocheck_running_kernel bandwidth best \
    bugtracker_url build_cache cachedir cacheonly check_config_file_age clean_requirements_on_remove comment \
    config_file_path countme debug_solver debugdir debuglevel defaultyes deltarpm deltarpm_percentage destdir \
    disable_excludes diskspacecheck enabled enablegroups errorlevel exclude exclude_from_weak \
    exclude_from_weak_autodetect excludeenvs excludegroups excludepkgs exit_on_lock fastestmirror gpgcheck \
    gpgcheck_policy gpgkey_dns_verification group_package_types history_list_view history_record \
    history_record_packages ignorearch includepkgs install_weak_deps installonly_limit installonlypkgs installroot \
    ip_resolve keepcache localpkg_gpgcheck log_rotate log_size logdir max_downloads_per_mirror max_parallel_downloads \
    metadata_expire metadata_timer_sync minrate module_obsoletes module_platform_id module_stream_switch \
    multilib_policy obsoletes optional_metadata_types password persistdir persistence pkg_gpgcheck plugin_conf_dir \
    pluginconfpath pluginpath plugins protect_running_kernel protected_packages proxy proxy_auth_method \
    proxy_password proxy_sslcacert proxy_sslclientcert proxy_sslclientkey proxy_sslverify proxy_username recent \
    repo_gpgcheck reposdir reset_nice retries rpmverbosity skip_broken skip_if_unavailable skip_system_repo_lock \
    skip_unavailable sslcacert sslclientcert sslclientkey sslverify strict system_cachedir system_state_dir throttle \
    timeout transaction_history_dir transformdb tsflags upgrade_group_objects_upgrade use_host_config user_agent \
    username usr_drift_protected_paths varsdir zchunk";

pub fn is_setting(key: &str) -> bool {
    key.starts_with("color") || SETTINGS.split(' ').any(|known| known == key)
}

const UNMODELLED_VERBS: &str = "advisory automatic build-dep builddep changelog check copr debuginfo-install download \
    environment group grp history leaves module offline offline-distrosync offline-upgrade replay repoclosure repoinfo \
    repomanage repoquery reposync rq status system-upgrade updateinfo upgrade-minimal";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verb {
    Install,
    Upgrade,
    Downgrade,
    Remove,
    Reinstall,
    DistroSync,
    Autoremove,
    Swap,
    Do,
    CheckUpgrade,
    List,
    Info,
    Search,
    Provides,
    Repo,
    Repolist,
    Clean,
    Makecache,
    Mark,
    Versionlock,
    NeedsRestarting,
    ConfigManager,
    /// The real dnf5 has it.
    Unmodelled,
}

impl Verb {
    pub fn named(word: &str) -> Option<Self> {
        let names: [(Self, &str); 23] = [
            (Self::Install, "install in"),
            (Self::Upgrade, "upgrade update up"),
            (Self::Downgrade, "downgrade dg"),
            (Self::Remove, "remove rm"),
            (Self::Reinstall, "reinstall rei"),
            (Self::DistroSync, "distro-sync dsync"),
            (Self::Autoremove, "autoremove"),
            (Self::Swap, "swap"),
            (Self::Do, "do"),
            (Self::CheckUpgrade, "check-upgrade check-update"),
            (Self::List, "list ls"),
            (Self::Info, "info if"),
            (Self::Search, "search se"),
            (Self::Provides, "provides"),
            (Self::Repo, "repo"),
            (Self::Repolist, "repolist"),
            (Self::Clean, "clean"),
            (Self::Makecache, "makecache mc"),
            (Self::Mark, "mark"),
            (Self::Versionlock, "versionlock"),
            (Self::NeedsRestarting, "needs-restarting"),
            (Self::ConfigManager, "config-manager"),
            (Self::Unmodelled, UNMODELLED_VERBS),
        ];
        names.into_iter().find(|(_, names)| names.split(' ').any(|name| name == word)).map(|(verb, _)| verb)
    }

    pub fn grammar(self) -> Grammar {
        macro_rules! with {
            ($($own:expr),*) => { &[GLOBAL, WITHOUT_BEARING, $($own),*] };
        }
        let known: &[Options] = match self {
            Self::Install => with![ADDING, DOWNGRADING, SKIPPING, ADVISORIES],
            Self::Do => with![ADDING, DOWNGRADING, SKIPPING, ADVISORIES, &["--action="]],
            Self::Upgrade => with![ADDING, DOWNGRADING, ADVISORIES, &["--destdir="]],
            Self::Downgrade | Self::Reinstall => with![ADDING, DOWNGRADING, SKIPPING],
            Self::DistroSync => with![ADDING, SKIPPING],
            Self::Remove => with![LATER, REMOVING],
            Self::Autoremove => with![LATER],
            Self::Swap => with![LATER, &["--allowerasing"]],
            Self::CheckUpgrade => with![ADVISORIES],
            Self::List | Self::Info => with![LISTING],
            Self::Search => with![&["--all", "--showduplicates"]],
            Self::Repo | Self::Repolist => with![&["--all", "--enabled", "--disabled"]],
            Self::Mark => with![&["--skip-unavailable"]],
            Self::NeedsRestarting => with![&["--reboothint -r", "--services -s --processes -p"]],
            Self::ConfigManager => with![&["--create-missing-dir"]],
            _ => with![],
        };
        Grammar { known, options_first: false, ..LEADING }
    }

    pub fn takes(self, words: usize) -> bool {
        match self {
            Self::Swap => words == 2,
            Self::Mark => words >= 2,
            Self::Autoremove | Self::Makecache | Self::NeedsRestarting => words == 0,
            Self::Install | Self::Downgrade | Self::Reinstall | Self::Do | Self::Search | Self::Provides => words > 0,
            Self::Repo | Self::Clean | Self::Versionlock | Self::ConfigManager => words > 0,
            _ => true,
        }
    }
}
