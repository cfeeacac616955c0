from m21nets.scales.tasks import train_scale_mode_network, train_scale_tonic_network
from m21nets.scales.trained import path_of

if __name__ == "__main__":
    train_scale_mode_network(seed=0).save(path_of("mode"))
    train_scale_tonic_network(seed=0).save(path_of("tonic"))
