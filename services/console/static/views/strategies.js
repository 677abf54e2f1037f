export default function mount() { return async () => {}; }
