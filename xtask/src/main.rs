fn main() -> anyhow::Result<()> {
    xtask::regenerate::regenerate(false)
}
